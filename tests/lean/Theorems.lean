module
prelude
public import Init.System.IO
import Lean.Elab.Command
import Lean.Parser.Syntax
/-!
Prints what Lean itself makes of the theorems in its own library, for `against_lean.py`.

    lean --run Theorems.lean LEAN_PREFIX MODULE...

Each module is parsed again, without running its proofs. One line of JSON for each module gives its
theorems, with byte ranges from the parser and binder names from the compiled library.

As a module with private imports, this starts several times sooner than with `import Lean`.
-/
open Lean Elab Parser

/-- Whether a command can change the namespace, or how what follows it is parsed. -/
def shapesWhatFollows (command : Syntax) : Bool :=
  [``Command.namespace, ``Command.section, ``Command.end, ``Command.open].contains command.getKind
    || [``Command.notation, ``Command.mixfix, ``Command.syntax, ``Command.macro,
      ``Command.elab].contains command.getKind && (command.find? (·.isOfKind ``Term.local)).isSome

/-- The theorems of a command, which may be inside `mutual` or after `open … in`. -/
partial def theoremsOf (command : Syntax) : Array Syntax :=
  if command.isOfKind ``Command.declaration then
    if command[1].isOfKind ``Command.theorem then #[command] else #[]
  else if command.isQuot then #[]
  else command.getArgs.flatMap theoremsOf

def rangeOf (node : Syntax) : Json :=
  toJson [node.getPos?.map (·.byteIdx), node.getTailPos?.map (·.byteIdx)]

/-- The names that a type binds, in order, with "[]" for an instance. -/
def bindersOf : Expr → List String
  | .forallE name _ body info =>
    (if info.isInstImplicit then "[]" else name.toString (escape := false)) :: bindersOf body
  | _ => []

def describe (library : Environment) (module within : Name) (declaration : Syntax) : Json :=
  let written := declaration[1][1][0].getId
  let name :=
    if written.getRoot == `_root_ then written.replacePrefix `_root_ .anonymous
    else within ++ written
  let compiled := library.find? (mkPrivateNameCore module name) <|> library.find? name
  Json.mkObj [
    ("name", name.toString (escape := false)),
    ("whole", rangeOf declaration),
    ("statement", rangeOf declaration[1][2]),
    ("binders", toJson (compiled.map (bindersOf ·.type)))]

def readModule (library : Environment) (folder : String) (module : Name) : IO Json := do
  let path := modToFilePath folder module "lean"
  let input := mkInputContext (← IO.FS.readFile path) path.toString
  let (_, start, _) ← parseHeader input
  let options := Options.empty.setBool `quotPrecheck false
  let mut state := Command.mkState library {} options
  let mut position := start
  let mut theorems := #[]
  let mut errors := #[]
  repeat
    let scope := state.scopes.head!
    let context := {
      env := state.env, options := scope.opts,
      currNamespace := scope.currNamespace, openDecls := scope.openDecls }
    let (command, next, messages) := parseCommand input context position {}
    position := next
    if isTerminalCommand command then break
    for message in messages.toList do
      errors := errors.push (toJson s!"{message.pos.line}: {← message.data.toString}")
    theorems := theorems ++ (theoremsOf command).map (describe library module scope.currNamespace)
    if shapesWhatFollows command then
      let context := {
        fileName := input.fileName, fileMap := input.fileMap, snap? := none, cancelTk? := none }
      if let .ok (_, after) ← ((Command.elabCommand command).run context |>.run state).toBaseIO then
        state := after
  return Json.mkObj [("module", toJson module), ("theorems", toJson theorems), ("errors", toJson errors)]

public unsafe def main (arguments : List String) : IO Unit := do
  let root :: modules := arguments | throw (.userError "expected Lean's folder and some modules")
  initSearchPath root
  enableInitializersExecution
  let modules := modules.map String.toName
  let library ← importModules (#[`Init, `Std].map ({ module := · })) {} (loadExts := true)
  for module in modules do
    IO.println (← readModule library s!"{root}/src/lean" module).compress
