// The keys of every command's `--json` and of our own routes, from the types that the compiler sees there.
import assert from 'node:assert';
import ts from 'typescript';
import { packageFile } from '../../src/core/runtime/installation.js';
import { nameOf } from '../../src/ui/help/outline.js';
import { manifestCommands } from '../commands.js';
import { add, type Contract } from './contract-file.js';

const SHAPES_FILE = packageFile('scripts/contract/shapes.ts');

/** The methods of `Presenter` that print their first argument as JSON. `details` prints each of its elements. */
const PRINTERS = ['list', 'details', 'line', 'outcome', 'data'];

const KINDS = [
  [ts.TypeFlags.StringLike, 'string'],
  [ts.TypeFlags.NumberLike, 'number'],
  [ts.TypeFlags.BooleanLike, 'boolean'],
  [ts.TypeFlags.NonPrimitive, 'object'],
  [ts.TypeFlags.Unknown, 'anything'],
] as const;

function elementOf(checker: ts.TypeChecker, type: ts.Type): ts.Type | undefined {
  const isLazyList = type.getSymbol()?.name === 'LazyList';
  return isLazyList ? checker.getTypeArguments(type as ts.TypeReference)[0] : type.getNumberIndexType();
}

/** `.tasks[].id string`, and so on for each leaf. Whether a value may be null is left out. */
function keysOf(checker: ts.TypeChecker, type: ts.Type, path = ''): string[] {
  assert(!(type.flags & ts.TypeFlags.Any), `The type of '${path}' is not known`);
  if (type.isUnion()) return type.types.flatMap((each) => keysOf(checker, each, path));
  const [, kind] =
    KINDS.find(([flags]) => [type, ...(type.isIntersection() ? type.types : [])].some((each) => each.flags & flags)) ??
    [];
  assert(!kind || path !== '', 'What is printed as JSON needs a type that names its keys');
  if (kind) return [`${path} ${kind}`];
  const [element, value] = [elementOf(checker, type), type.getStringIndexType()];
  if (element) return keysOf(checker, element, `${path}[]`);
  return [
    ...type.getProperties().flatMap((key) => keysOf(checker, checker.getTypeOfSymbol(key), `${path}.${key.name}`)),
    ...(value ? keysOf(checker, value, `${path}.*`) : []),
  ];
}

function declarationsOf(checker: ts.TypeChecker, name: ts.Node): readonly ts.Declaration[] {
  const symbol = checker.getSymbolAtLocation(name);
  return (
    (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? []
  );
}

const isInPresenter = (node: ts.Node): boolean => node.getSourceFile().fileName.endsWith('/src/ui/presenter.ts');
const isInUi = (node: ts.Node): boolean => node.getSourceFile().fileName.includes('/src/ui/') && !isInPresenter(node);

function printedBy(checker: ts.TypeChecker, node: ts.Node): ts.Type | undefined {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return undefined;
  const [{ name }, [first]] = [node.expression, node.arguments];
  if (!first || !PRINTERS.includes(name.text) || !declarationsOf(checker, name).some(isInPresenter)) return undefined;
  const type = checker.getTypeAtLocation(first);
  return name.text === 'details' ? elementOf(checker, type) : type;
}

/** What is given to a presenter by the file, and by whatever it uses of src/ui. */
function printedTypes(checker: ts.TypeChecker, file: ts.SourceFile): ts.Type[] {
  const types: ts.Type[] = [];
  const reached = new Set<ts.Node>([file]);
  function visit(node: ts.Node): void {
    const printed = printedBy(checker, node);
    if (printed) types.push(printed);
    if (ts.isIdentifier(node))
      for (const each of declarationsOf(checker, node)) if (isInUi(each) && !ts.isSourceFile(each)) reached.add(each);
    ts.forEachChild(node, visit);
  }
  for (const node of reached) visit(node);
  return types;
}

function addShapes(contract: Contract, checker: ts.TypeChecker, file: ts.SourceFile): void {
  const shapes = file.statements.find(ts.isInterfaceDeclaration);
  assert(shapes, `${SHAPES_FILE} has no interface`);
  for (const shape of checker.getTypeAtLocation(shapes).getProperties())
    add(contract, `json ${shape.name}`, keysOf(checker, checker.getTypeOfSymbol(shape)));
}

/** `routes` is for checking that none of ours lacks a shape. */
export function jsonContract(routes: Contract): Contract {
  const commands = manifestCommands().filter(({ flags }) => flags.json);
  const pathOf = (id: string): string => packageFile(`src/commands/${id.replace(':', '/')}.ts`);
  const { config } = ts.readConfigFile(packageFile('tsconfig.json'), (path) => ts.sys.readFile(path)) as {
    config: object;
  };
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, packageFile('.'));
  const program = ts.createProgram([SHAPES_FILE, ...commands.map(({ id }) => pathOf(id))], options);
  const checker = program.getTypeChecker();
  const sourceOf = (path: string): ts.SourceFile => program.getSourceFile(path) ?? assert.fail(`${path} is missing`);

  const contract: Contract = new Map();
  addShapes(contract, checker, sourceOf(SHAPES_FILE));
  for (const command of commands)
    for (const type of printedTypes(checker, sourceOf(pathOf(command.id))))
      add(contract, `json ${nameOf(command)}`, keysOf(checker, type));

  const ours = [...routes.values()]
    .flatMap((entries) => [...entries])
    .filter((entry) => /^\/mesosctl\/\S+ (GET|POST)$/.test(entry));
  for (const name of [...commands.map(nameOf), ...ours])
    assert(contract.has(`json ${name}`), `No JSON was found for '${name}'. Add its type to ${SHAPES_FILE}.`);
  return contract;
}
