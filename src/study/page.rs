//! The frame of every page: one file that holds its styles, pieces and scripts.

use html_escape::encode_text;

/// The scripts that every page with a board needs, each after those that it imports.
pub(super) const BOARD_SCRIPTS: [&str; 3] =
    [include_str!("web/dom.js"), include_str!("web/board.js"), include_str!("web/sheet.js")];

/// Nothing is fetched from elsewhere, so a page works offline and tells nobody that it was opened.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                              img-src data:; connect-src 'self'; base-uri 'none'; form-action 'self'";

pub(super) struct Page<'a> {
    /// Plain text.
    pub title: &'a str,
    /// Plain text.
    pub subtitle: &'a str,
    pub style: &'a str,
    /// Markup.
    pub body: &'a str,
    /// JavaScript modules, each after those that it imports.
    pub scripts: &'a [&'a str],
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let (title, subtitle) = (encode_text(self.title), encode_text(self.subtitle));
        let (style, body) = (self.style, self.body);
        let (common, pieces) = (include_str!("web/common.css"), include_str!("web/pieces.svg"));
        // The modules become one, in which their imports of each other are needless.
        let lines = self.scripts.iter().flat_map(|script| script.lines());
        let script = lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n");
        format!(
            r##"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{common}{style}</style>
</head>
<body>
{pieces}
<header>
<svg class="emblem white" aria-hidden="true"><use href="#piece-b"/></svg>
<div><h1>{title}</h1><p class="note">{subtitle}</p></div>
<button id="theme" aria-label="Switch between light and dark" title="Light or dark">◐</button>
</header>
{body}
<script type="module">
{script}
</script>
</body>
</html>
"##
        )
    }
}

/// Puts the board and its score sheet where the markup says `{board}`.
pub(super) fn with_board(markup: &str) -> String {
    markup.replace("{board}", include_str!("web/board.html"))
}
