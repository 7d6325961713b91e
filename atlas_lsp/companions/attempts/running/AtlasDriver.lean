/-
Tries tactic scripts on the theorems of a file, for `atlas-lsp attempt`.

It reads one JSON request a line, and answers each with one line that starts with the request's
`key`. A script cannot see that key, so what it prints is never taken for an answer.

  greet shows that the driver runs
  open  takes a file's text, and loads its imports unless they are those of the last file
  seek  runs the file up to a theorem, and checks that its statement compiles
  try   tries one script on that theorem, in a copy of the state before it

As a module with private imports, it is run without Lean loading their declarations. That leaves
their files free to be mapped for the user's imports, which Lean would otherwise copy into memory.
-/
module
prelude
public import Init.System.IO
import Lean.Elab.Command
import Lean.Elab.Import
import Lean.Replay
import Lean.Util.CollectAxioms
open Lean Elab

namespace AtlasDriver

/-- A theorem, as the text of its command up to the end of its statement. -/
structure Target where
  opening : String
  inMutual : Bool
  /-- What it declares, with the types that a proof must leave as they are. -/
  declared : List (Name × Expr) := []

/-- A file that has been run up to `parser`. -/
structure Place where
  text : String
  input : Parser.InputContext
  parser : Parser.ModuleParserState
  state : Command.State
  /-- The imports, and those of the file's declarations that the kernel has checked again. -/
  trusted : Environment
  firstError : Option Nat := none
  target : Option Target := none

def parse (input : Parser.InputContext) (state : Command.State) (start : Parser.ModuleParserState) :=
  let scope := state.scopes.head!
  let context : Parser.ParserModuleContext :=
    { env := state.env, options := scope.opts, currNamespace := scope.currNamespace,
      openDecls := scope.openDecls }
  Parser.parseCommand input context start {}

/-- Runs an action on a copy of a state. An exception becomes an error in the new state. -/
def runIn (input : Parser.InputContext) (state : Command.State)
    (action : Command.CommandElabM Unit) : IO Command.State := do
  let cell ← IO.mkRef { state with messages := {} }
  let context : Command.Context :=
    { fileName := input.fileName, fileMap := input.fileMap, snap? := none, cancelTk? := none }
  let (_, result) ← IO.FS.withIsolatedStreams (action context cell).toBaseIO
  let after ← cell.get
  let .error error := result | return after
  let message : Message := { fileName := input.fileName, pos := ⟨1, 0⟩, data := error.toMessageData }
  return { after with messages := after.messages.add message }

/-- Leaves out all that is not the theorem's own proof, and holds it to the budget. -/
partial def isolate (budget : Nat) : Syntax → Syntax
  | .node info kind parts =>
    let parts := parts.map (isolate budget)
    let stx := Syntax.node info kind parts
    if kind == ``Parser.Command.declModifiers then
      -- No doc comment and no attribute. With `nonrec`, its own name is not in scope.
      let nonrec' := mkNode ``Parser.Command.nonrec #[mkAtom "nonrec"]
      stx.setArg 0 mkNullNode |>.setArg 1 mkNullNode |>.setArg (parts.size - 1) (mkNullNode #[nonrec'])
    else if kind == ``Parser.Command.example then
      -- An example leaves nothing to check, and would take any section variable as a hypothesis.
      let name := mkNode ``Parser.Command.declId #[mkIdent `atlas_example, mkNullNode]
      let signature := mkNode ``Parser.Command.declSig #[stx[1][0], stx[1][1][0]]
      mkNode ``Parser.Command.theorem #[mkAtom "theorem", name, signature, stx[2]]
    else if kind == ``Parser.Command.mutual then
      let inner := stx[1].getArgs
      let preamble := inner.pop.filter (!·[0].isOfKind ``Parser.Command.declModifiers)
      stx.setArg 1 (mkNullNode (preamble.push inner.back!))
    else if kind == ``Lean.guardMsgsCmd then
      parts.back!
    else if stx[0].isToken "set_option" && stx[1].getId == `maxHeartbeats then
      stx.setArg 3 (Syntax.mkNumLit (toString budget))
    else stx
  | stx => stx

/-- The theorem with a script as its proof, if that script is one tactic block and no more. -/
def withProof (state : Command.State) (target : Target) (script : String) :
    Option (Parser.InputContext × Syntax) := do
  let margin := "\n".pushn ' ' 64  -- Further in than any command.
  let proved := target.opening ++ " := by" ++ margin ++ script.replace "\n" margin ++ "\n"
  let text := if target.inMutual then proved ++ "end" else proved
  let input := Parser.mkInputContext text "attempt"
  let (stx, after, messages) := parse input state {}
  guard (!messages.hasErrors && after.pos.byteIdx == text.utf8ByteSize)
  let block ← stx.find? fun part =>
    part.isOfKind ``Parser.Term.byTactic
      && part.getPos?.any (·.byteIdx == target.opening.utf8ByteSize + " := ".length)
  guard (block.getTrailingTailPos?.any (·.byteIdx == proved.utf8ByteSize))
  return (input, stx)

/-- The state after the theorem, and the heartbeats that it took. -/
def elaborate (state : Command.State) (input : Parser.InputContext) (stx : Syntax) (budget : Nat) :
    IO (Command.State × Nat) := do
  let scope := state.scopes.head!
  let opts := maxHeartbeats.set scope.opts budget
  let off := [`Elab.async, `warningAsError, `debug.byAsSorry, `debug.skipKernelTC]
  let opts := off.foldl (·.setBool · false) opts
  let state := { state with scopes := { scope with opts } :: state.scopes.tail }
  let stx := isolate budget stx
  let before ← IO.getNumHeartbeats
  let after ← runIn input state (Command.elabCommandTopLevel stx)
  return (after, (← IO.getNumHeartbeats) - before)

def axiomsOf (env : Environment) (names : List Name) : List Name :=
  let _ : MonadEnv (StateM Environment) := { getEnv := get, modifyEnv := modify }
  let collect (name : Name) : StateM Environment (Array Name) := collectAxioms name
  (names.flatMap fun name => ((collect name).run env).1.toList).eraseDups

def isOwn (env : Environment) (name : Name) : Bool := env.constants.map₂.contains name

def isStandard (env : Environment) (name : Name) : Bool :=
  [``propext, ``Classical.choice, ``Quot.sound].contains name && !isOwn env name

/-- Whether an axiom is one that `native_decide` or `bv_decide` adds. -/
def isNative (place : Place) (state : Command.State) (name : Name) : IO Bool := do
  let isNamedSo := name.components.contains `_native
  unless isOwn state.env name do
    return isNamedSo || [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.trustCompiler].contains name
  let some info := state.env.constants.find? name | return false
  unless isNamedSo do return false
  -- Anyone can give an axiom such a name, so what it says is computed again.
  let after ← runIn place.input state <| Command.liftTermElabM do
    let proof ← Term.elabTermAndSynthesize (← `(by native_decide)) info.type
    if proof.hasSorry then throwError "not computed"
  return !after.messages.hasErrors

/-- The declarations that `name` rests on and that `trusted` lacks. -/
partial def gather (env trusted : Environment) (found : Std.HashMap Name ConstantInfo) (name : Name) :
    Std.HashMap Name ConstantInfo :=
  if found.contains name || trusted.constants.contains name then found else
  match env.constants.find? name with
  | none => found
  | some info =>
    let siblings := if let .inductInfo type := info then type.all else []
    (info.getUsedConstantsAsSet.toList ++ siblings).foldl (gather env trusted) (found.insert name info)

/--
Has the kernel check a theorem again, with all of the file that it rests on, since a file or a script
can switch the kernel off. Gives `trusted` with the earlier declarations added, if all is accepted.
-/
def recheck (place : Place) (env : Environment) (names : List Name) : IO (Option Environment) := do
  try
    let needed := names.foldl (gather env place.trusted) {}
    let earlier := needed.keys.filter (isOwn place.state.env)
    let trusted ← place.trusted.replay (earlier.foldl (gather place.state.env place.trusted) {})
    let whole ← trusted.replay (names.foldl (gather env trusted) {})
    return if names.all whole.constants.contains then some trusted else none
  catch _ => return none

def answer (word : String) (more : List (String × Json) := []) : Json :=
  Json.mkObj (("answer", word) :: more)

def tryScript (place : Place) (target : Target) (script : String) (budget : Nat)
    (tell : Json → IO Unit) : IO (Place × Json) := do
  let some (input, stx) := withProof place.state target script | return (place, answer "no_parse")
  let (after, spent) ← elaborate place.state input stx budget
  let cost := [("heartbeats", toJson spent)]
  if spent > budget * 1000 then return (place, answer "over_budget" cost)
  if after.messages.hasErrors then return (place, answer "error" cost)
  tell (answer "working")
  let isAsStated := target.declared.all fun (name, type) =>
    (after.env.constants.find? name).any (·.type == type)
  unless isAsStated do return (place, answer "other_statement" cost)
  let names := target.declared.map (·.1)
  let axioms := (axiomsOf after.env names).filter (!isStandard after.env ·)
  if axioms.contains ``sorryAx then return (place, answer "sorry" cost)
  unless ← axioms.allM (isNative place after) do return (place, answer "axiom" cost)
  let some trusted ← recheck place after.env names | return (place, answer "kernel" cost)
  return ({ place with trusted }, answer (if axioms.isEmpty then "solved" else "native") cost)

/-- Tries a theorem with `sorry`, to learn whether it can be tried and what it declares. -/
def examine (place : Place) (target : Target) : IO (Except String Target) := do
  let some (input, stx) := withProof place.state target "sorry" | return .error "bad_statement"
  let (after, _) ← elaborate place.state input stx 200000
  for message in after.messages.toList do
    if message.severity matches .error then
      let text ← message.data.toString
      let isTaken := text.replace "already been declared" "" != text
      return .error (if isTaken then "name_taken" else "bad_statement")
  let declared := after.env.constants.map₂.toList.filterMap fun (name, info) =>
    if isOwn place.state.env name then none
    else if (info.value? (allowOpaque := true)).any (·.hasSorry) then some (name, info.type)
    else none
  if declared.isEmpty then return .error "bad_statement"
  let axioms := axiomsOf after.env (declared.flatMap (·.2.getUsedConstants.toList))
  unless ← (axioms.filter (!isStandard after.env ·)).allM (isNative place after) do
    return .error "unsound_statement"
  return .ok { target with declared }

/-- Runs the commands before the one that holds the byte `name`. Its statement ends at `stop`. -/
partial def seek (place : Place) (name stop : Nat) (tell : Json → IO Unit) : IO (Place × Json) := do
  let (stx, parser, messages) := parse place.input place.state place.parser
  let start := stx.getPos?.getD place.parser.pos
  let position := place.input.fileMap.toPosition start
  tell (answer "working" [("line", toJson position.line)])
  if parser.pos.byteIdx ≤ name && !Parser.isTerminalCommand stx then
    let state ← runIn place.input place.state (Command.elabCommandTopLevel stx)
    let hasError := messages.hasErrors || state.messages.hasErrors
    let firstError := place.firstError <|> (if hasError then some position.line else none)
    return ← seek { place with parser, state, firstError } name stop tell
  let written := String.fromUTF8! (place.text.toUTF8.extract start.byteIdx stop)
  let inMutual := (stx.find? (·.isOfKind ``Parser.Command.mutual)).isSome
  let target : Target := { opening := "".pushn ' ' position.column ++ written, inMutual }
  let found ← if start.byteIdx ≤ name then examine place target else pure (.error "bad_statement")
  let word := match found with | .ok _ => "ready" | .error word => word
  return ({ place with target := found.toOption }, answer word [("error_line", toJson place.firstError)])

/-- The options that Lake gives a file. Those of its imports can be set only once they are loaded. -/
def optionsFrom (given : Array (String × Json)) : Options :=
  given.foldl (init := Options.empty.setBool `Elab.async false) fun options (written, value) =>
    let name := written.toName.replacePrefix `weak .anonymous
    match value with
    | .bool flag => options.setBool name flag
    | .num number => options.insert name (.ofNat number.mantissa.toNat)
    | .str text => options.insert name (.ofString text)
    | _ => options

/-- The last header, as Lean prints it, and what it loaded. Even a failure takes time and memory. -/
abbrev Loaded := Option (String × Option Environment)

unsafe def openFile (loaded : IO.Ref Loaded) (text path : String) (module : Name) (options : Options) :
    IO (Option Place) := do
  let input := Parser.mkInputContext text path
  let (header, parser, messages) ← Parser.parseHeader input
  if messages.hasErrors then return none
  let key := toString header.raw
  unless (← loaded.get).any (·.1 == key) do
    enableInitializersExecution
    let (env, messages) ← processHeader header options {} input (trustLevel := 1024) (leakEnv := true)
    Command.lintersRef.set #[]  -- They only warn, and take time.
    loaded.set (some (key, if messages.hasErrors then none else some env))
  let some (_, some env) ← loaded.get | return none
  let env := env.setMainModule module
  return some { text, input, parser, state := Command.mkState env {} options, trusted := env }

/-- The next request. The input ends when the caller does, however it does, and then so does Lean. -/
def nextRequest (input : IO.FS.Stream) : IO (Task (Except IO.Error String)) :=
  IO.asTask (prio := .dedicated) do
    let line ← input.getLine
    if line.isEmpty then IO.Process.exit 0
    return line

unsafe def serve : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let loaded ← IO.mkRef none
  let mut current : Option Place := none
  let mut next ← nextRequest input
  repeat
    let request ← IO.ofExcept (Json.parse (← IO.ofExcept (← IO.wait next)))
    next ← nextRequest input
    let field (α : Type) [FromJson α] (name : String) : IO α :=
      IO.ofExcept (request.getObjValAs? α name)
    let key ← field String "key"
    let tell (reply : Json) : IO Unit := do
      output.putStr s!"\n{key}{reply.compress}\n"
      output.flush
    match ← field String "do", current, current.bind (·.target) with
    | "greet", _, _ => tell (answer "ready")
    | "open", _, _ =>
      let options := optionsFrom (← field _ "options")
      let module := (← field (List String) "module").foldl Name.str .anonymous
      current ← openFile loaded (← field _ "text") (← field _ "path") module options
      tell (answer (if current.isSome then "ready" else "bad_imports"))
    | "seek", some place, _ =>
      let (place, reply) ← seek place (← field _ "name") (← field _ "stop") tell
      current := some place
      let knownAs := (← field (List String) "known_as").foldl Name.str .anonymous
      let isTaken := (place.state.env.find? knownAs).any (· matches .thmInfo _)
      tell (if isTaken then reply.setObjVal! "answer" "name_taken" else reply)
    | "try", some place, some target =>
      let (place, reply) ← tryScript place target (← field _ "script") (← field _ "budget") tell
      current := some place
      tell reply
    | _, _, _ => throw (IO.userError "a request out of turn")

end AtlasDriver

/--
Serves on a thread of its own. A stack overflow there ends Lean at once, whereas on the main thread
Lean would first wait for the task that reads the next request.
-/
public unsafe def main : IO Unit := do
  let _ ← IO.wait (← IO.asTask AtlasDriver.serve .dedicated)
  IO.Process.exit 1
