import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { ROOT, scratch } from "./support.mjs";

const outfile = scratch("locate.mjs");
buildSync({ entryPoints: [join(ROOT, "vscode-extension/src/locate.ts")], format: "esm", outfile });
const { locate, typedPath } = await import(outfile);

test("on Windows, each place is tried in order", () => {
  const programs = [
    "C:\\My Work\\.venv\\Scripts\\atlas-lsp.exe",
    "C:\\Program Files\\Python\\atlas-lsp.exe",
    "C:\\Own Space\\Scripts\\atlas-lsp.exe",
  ];
  const machine = {
    windows: true,
    home: "C:\\",
    searchPath: '.;"C:\\Program Files\\Python"',
    isProgram: (path) => path === "atlas-lsp.exe" || programs.includes(path),
  };
  const choices = {
    setting: "",
    workspaceFolders: ["C:\\My Work"],
    privateEnvironment: "C:\\Own Space",
  };
  const set = (setting) => locate(machine, { ...choices, setting }).program;
  assert.equal(set("C:\\Own Space\\Scripts\\atlas-lsp"), programs[2]);
  assert.equal(set(".venv/Scripts/atlas-lsp.exe"), programs[0]);
  assert.throws(() => set("C:\\absent"), /atlasLsp\.path/);
  for (; programs.length; programs.shift())
    assert.equal(locate(machine, choices).program, programs[0]);
  assert.equal(locate(machine, choices), undefined);
});

test("a typed path may start at home, and loses the white space around it", () => {
  const unix = (typed) => typedPath({ windows: false, home: "/home/$&" }, "/project", typed);
  assert.deepEqual(["~/x ", "~", " x", "~x", "a/~/x", "/x"].map(unix), [
    "/home/$&/x",
    "/home/$&",
    "/project/x",
    "/project/~x",
    "/project/a/~/x",
    "/x",
  ]);
  assert.equal(typedPath({ windows: true, home: "C:\\Me" }, "D:\\", "~\\x"), "C:\\Me\\x");
});
