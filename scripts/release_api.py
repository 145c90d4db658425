"""Writes Rust that names a release's whole public API, and so stops compiling when the API breaks.

In a checkout of the release, with rustdoc's JSON as the list of its items:

    RUSTC_BOOTSTRAP=1 cargo rustdoc --release --lib -- -Z unstable-options --output-format json
    python3 scripts/release_api.py target/doc/chaturanga.json tests/suite/release/api
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PRELUDE = {"Box", "Clone", "Copy", "Default", "Eq", "FnMut", "From", "Into", "IntoIterator", "Iterator", "Option"}
PRELUDE |= {"Ord", "PartialEq", "PartialOrd", "Send", "String", "Sync", "Unpin", "Vec", "AsRef", "FromIterator"}
PRELUDE |= {"DoubleEndedIterator", "ExactSizeIterator", "Fn", "FnOnce", "Sized", "TryFrom", "ToString"}
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
# rustdoc gives the module that defines an item, which may be private.
PUBLIC_MODULES = {"core": "std", "alloc": "std", "serde_core": "serde", "rand_core": "rand"}


def snake_case(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name).lstrip("_")


def kind_of(value: Json) -> tuple[str, Any]:
    return next(iter(value.items()))


class Module:
    """The checks for one public module."""

    def __init__(self, crate: Json, names: dict[int, str]) -> None:
        self.crate, self.names = crate, names
        self.imports: dict[str, str] = {}
        self.owner = ""

    def item(self, number: int) -> Json:
        return self.crate["index"][str(number)]

    def name(self, number: int) -> str:
        """An item's short name, which is imported, or its path if the name is taken."""
        path = self.names.get(number)
        if path is None:
            parts = self.crate["paths"][str(number)]["path"]
            root = PUBLIC_MODULES.get(parts[0], parts[0])
            if root == "chaturanga":
                raise SystemExit(f"{'::'.join(parts)} is in a public signature but has no public path")
            if root == "std" and parts[-1] in PRELUDE:
                return parts[-1]
            if parts[-1] in ("Result", "Error"):
                return "Result" if parts[1] == "result" else "::".join([root, *parts[1:-1][:1], parts[-1]])
            nested = parts[1:3] if parts[1:3] == ["sync", "atomic"] else parts[1:2]
            path = "::".join([root, *(nested if root == "std" else []), parts[-1]])
        short = path.rsplit("::", 1)[1]
        return short if self.imports.setdefault(short, path) == path else path

    def path(self, path: Json, extra: tuple[str, ...] = ()) -> str:
        name, (kind, args) = self.name(path["id"]), kind_of(path["args"] or {"none": None})
        if kind == "parenthesized":
            return f"{name}({', '.join(map(self.type, args['inputs']))}){self.returns(args['output'])}"
        parts = []
        for form, value in map(kind_of, args["args"] if args else []):
            parts.append(value if form == "lifetime" else self.type(value) if form == "type" else value["expr"])
        for bound in args["constraints"] if args else []:
            parts.append(f"{bound['name']} = {self.type(bound['binding']['equality']['type'])}")
        parts += extra
        return f"{name}<{', '.join(parts)}>" if parts else name

    def bounds(self, bounds: list[Json]) -> str:
        spelled = []
        for kind, bound in map(kind_of, bounds):
            if kind == "use":
                spelled.append(f"use<{', '.join(kind_of(captured)[1] for captured in bound)}>")
            else:
                spelled.append(bound if kind == "outlives" else self.path(bound["trait"]))
        return " + ".join(spelled)

    def type(self, value: Json) -> str:
        kind, inner = kind_of(value)
        match kind:
            case "resolved_path":
                return self.path(inner)
            case "primitive" | "generic":
                return self.owner if inner == "Self" else inner
            case "tuple":
                return f"({', '.join(map(self.type, inner))})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                target = self.type(inner["type"])
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{f'({target})' if ' + ' in target else target}"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
            case "dyn_trait":
                return "dyn " + " + ".join(self.path(bound["trait"]) for bound in inner["traits"])
        raise SystemExit(f"a type of kind {kind} is not supported")

    def returns(self, output: Json | None) -> str:
        return f" -> {self.type(output)}" if output else ""

    def function(self, item: Json, callee: str) -> str:
        """A function with the released signature that calls today's."""
        function = item["inner"]["function"]
        if function["generics"]["where_predicates"]:
            raise SystemExit(f"the where clause of {callee} is not supported")
        generics = []
        for parameter in function["generics"]["params"]:
            kind, inner = kind_of(parameter["kind"])
            if kind == "lifetime":
                generics.append(parameter["name"])
            elif not inner["is_synthetic"]:
                generics.append(f"{parameter['name']}: {self.bounds(inner['bounds'])}".rstrip(": "))
        inputs, output = function["sig"]["inputs"], self.returns(function["sig"]["output"])
        names = ["it" if name == "self" else re.sub(r"\W+", "_", name).strip("_") for name, _ in inputs]
        types = [self.type(value) for _, value in inputs]
        # A method's result borrows from `self`, which a plain function has to spell out.
        borrows = "&" in output.replace("&'", "") or "'_" in output
        if names[:1] == ["it"] and types[0][0] == "&" and borrows and "&" in "".join(types[1:]):
            generics.insert(0, "'it")
            types[0] = types[0].replace("&", "&'it ", 1)
            output = output.replace("&", "&'it ").replace("&'it '", "&'").replace("'_", "'it")
        head = f"{'const ' * function['header']['is_const']}fn {item['name']}"
        head += f"<{', '.join(generics)}>" if generics else ""
        parameters = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types))
        return f"{head}({parameters}){output} {{ {callee}({', '.join(names)}) }}"

    def fields(self, shape: Json | str) -> tuple[list[tuple[str, str]], bool]:
        """The public fields with their types, and whether they are all the fields."""
        if isinstance(shape, str):
            return [], True
        kind, inner = kind_of(shape)
        numbers = inner if kind == "tuple" else inner["fields"]
        items = [self.item(number) for number in numbers if number is not None]
        complete = None not in numbers if kind == "tuple" else not inner["has_stripped_fields"]
        return [(item["name"], self.type(item["inner"]["struct_field"])) for item in items], complete

    def members(self, item: Json, path: str, shape: Json | str) -> Iterator[str]:
        """Reads each field of a struct or variant, and builds it if a user could."""
        fields, complete = self.fields(shape)
        is_open = "non_exhaustive" in item["attrs"] or not complete
        names = [f"field{name}" if name.isdigit() else name for name, _ in fields]
        is_tuple = isinstance(shape, dict) and "tuple" in shape and complete
        listed = ", ".join(names + [".."] * is_open)
        pattern = path if isinstance(shape, str) else f"{path}({listed})" if is_tuple else f"{path} {{ {listed} }}"
        suffix = snake_case(item["name"])
        if fields and "::" in path:
            checks = " ".join(f"let _: {kind} = {name};" for name, (_, kind) in zip(names, fields))
            yield f"fn read_{suffix}(it: {self.owner}) {{ if let {pattern} = it {{ {checks} }} }}"
        elif fields:
            yield from (f"fn field_{name}(it: {self.owner}) -> {kind} {{ it.{name} }}" for name, kind in fields)
        if not is_open and (fields or "::" not in path):
            typed = ", ".join(f"{name}: {kind}" for name, (_, kind) in zip(names, fields))
            yield f"fn build_{suffix}({typed}) -> {self.owner} {{ {pattern} }}"

    def variants(self, item: Json) -> Iterator[str]:
        variants = [self.item(number) for number in item["inner"]["enum"]["variants"]]
        paths = [f"{item['name']}::{variant['name']}" for variant in variants]
        shapes = [variant["inner"]["variant"]["kind"] for variant in variants]
        patterns = [path if shape == "plain" else f"{path} {{ .. }}" for path, shape in zip(paths, shapes)]
        rest = ", _ => {}" * ("non_exhaustive" in item["attrs"])
        yield f"fn variants(it: {self.owner}) {{ match it {{ {' | '.join(patterns)} => {{}}{rest} }} }}"
        for variant, path, shape in zip(variants, paths, shapes):
            yield from self.members(variant, path, shape)
        if all(shape == "plain" for shape in shapes):
            value = -1
            for variant, path in zip(variants, paths):
                given = variant["inner"]["variant"]["discriminant"]
                value = int(given["value"]) if given else value + 1
                yield f"const _: () = assert!({path} as isize == {value});"

    def impls(self, name: str, numbers: list[int]) -> Iterator[str]:
        traits: dict[str, list[str]] = {}
        for block in (self.item(number)["inner"]["impl"] for number in numbers):
            items = [self.item(number) for number in block["items"]]
            if block["trait"] is None:
                for item in items:
                    kind, inner = kind_of(item["inner"])
                    if kind == "function":
                        yield self.function(item, f"{name}::{item['name']}")
                    else:
                        yield f"const {item['name']}: {self.type(inner['type'])} = {name}::{item['name']};"
            elif not (block["blanket_impl"] or block["is_negative"] or block["trait"]["path"] in UNSTABLE_TRAITS):
                types = [(item["name"], item["inner"].get("assoc_type")) for item in items]
                extra = tuple(f"{key} = {self.type(value['type'])}" for key, value in types if value)
                bound = self.path(block["trait"], extra)
                if "'de" in bound:
                    bound = f"for<'de> {bound}"
                traits.setdefault(self.type(block["for"]).replace("'a", "'static"), []).append(bound)
        for target, bounds in traits.items():
            yield f"implements!({target}: {' + '.join(sorted(bounds))});"

    def checks(self, number: int, path: str) -> Iterator[str]:
        item = self.item(number)
        kind, inner = kind_of(item["inner"])
        if kind == "function":
            yield self.function(item, path)
        elif kind == "constant":
            yield f"const {item['name']}: {self.type(inner['type'])} = {path};"
        elif kind == "type_alias":
            alias = self.name(number) + "<'a>" * len(inner["generics"]["params"])
            yield f"fn {snake_case(item['name'])}_alias(it: {alias}) -> {self.type(inner['type'])} {{ it }}"
        elif kind in ("struct", "enum"):
            name = self.name(number)
            self.owner = name + "<'a>" * len(inner["generics"]["params"])
            members = self.variants(item) if kind == "enum" else self.members(item, name, inner["kind"])
            yield f"\nmod {snake_case(item['name'])}_type {{\n    use super::*;"
            yield from (f"    {line}" for line in [*members, *self.impls(name, inner["impls"])])
            yield "}"
        else:
            raise SystemExit(f"{path} is a {kind}, which is not supported")


def public_items(crate: Json, module: Json) -> Iterator[tuple[str, int]]:
    for number in module["inner"]["module"]["items"]:
        item = crate["index"][str(number)]
        export = item["inner"].get("use")
        yield (export["name"], export["id"]) if export else (item["name"], number)


def main(source: Path, folder: Path) -> None:
    crate = json.loads(source.read_text())
    index = crate["index"]
    roots = public_items(crate, index[str(crate["root"])])
    modules = {name: sorted(public_items(crate, index[str(number)])) for name, number in roots}
    names = {number: f"chaturanga::{module}::{name}" for module, items in modules.items() for name, number in items}
    for name, items in modules.items():
        module = Module(crate, names | {number: f"chaturanga::{name}::{item}" for item, number in items})
        is_type = {number: kind_of(index[str(number)]["inner"])[0] in ("struct", "enum") for _, number in items}
        for _, number in items:
            if is_type[number]:
                module.name(number)
        items.sort(key=lambda item: is_type[item[1]])
        lines = [line for item, number in items for line in module.checks(number, f"chaturanga::{name}::{item}")]
        lines = [re.sub(r"(fn \w+)\(", r"\1<'a>(", line) if "'a" in line else line for line in lines]
        groups: dict[str, list[str]] = {}
        for short, path in sorted(module.imports.items()):
            groups.setdefault(path.rsplit("::", 1)[0], []).append(short)
        imports = [f"use {parent}::{{{', '.join(shorts)}}};" for parent, shorts in sorted(groups.items())]
        imports = [re.sub(r"\{(\w+)\}", r"\1", line) for line in imports]
        head = f"//! `chaturanga::{name}` in version {crate['crate_version']}, as `scripts/release_api.py` lists it."
        text = "\n".join([head, "", *imports, "", *lines, ""])
        (folder / f"{name}.rs").write_text(text.replace("\n\n\n", "\n\n"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
