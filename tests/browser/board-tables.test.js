import { join } from "node:path";
import { test } from "node:test";
import { load, openBoard, press } from "./board-page.js";
import { chaturanga, scratch } from "./harness.js";

test("the analysis of an ending gives the tables' result", async (context) => {
  const tables = join(scratch, "tables");
  chaturanga("tables", "build", "--tables", tables, "--material", "KRvKN");
  const page = await openBoard(context, "--tables", tables);
  await load(page, "8/8/8/3nk3/8/8/8/KR6 w");
  await press(page, "Analyse");
  await page.locator("#score", { hasText: /White wins.* by the tables/ }).waitFor();
});
