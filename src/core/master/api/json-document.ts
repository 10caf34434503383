import { LazyList, type Piece, WORKING } from '../../runtime/slices.js';

/** A JSON object, some of whose values may be lazy lists: of documents, or of their JSON texts. */
export type Document = Readonly<Record<string, unknown>>;

function hasLazyList(document: Document): boolean {
  for (const key in document) if (document[key] instanceof LazyList) return true;
  return false;
}

type Element = Document | string;

/** A list's elements are alike, so the first says how to write them all. */
function* batchPieces(batch: readonly Element[], before: string): Generator<Piece> {
  const [first = ''] = batch;
  if (typeof first === 'string') {
    yield before + (batch as string[]).join(',');
  } else if (hasLazyList(first)) {
    for (const [index, document] of batch.entries()) {
      yield index === 0 ? before : ',';
      yield* jsonPieces(document as Document);
    }
  } else {
    yield before + JSON.stringify(batch).slice(1, -1);
  }
}

function* listPieces(list: LazyList<Element>): Generator<Piece> {
  let before = '[';
  for (const batch of list.batches) {
    if (batch.length === 0) {
      yield WORKING;
    } else {
      yield* batchPieces(batch, before);
      before = ',';
    }
  }
  yield before === '[' ? '[]' : ']';
}

/** The document's text, in pieces. */
export function* jsonPieces(document: Document): Generator<Piece> {
  let text = '{';
  let separator = '';
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue;
    text += `${separator}${JSON.stringify(key)}:`;
    separator = ',';
    if (value instanceof LazyList) {
      yield text;
      text = '';
      yield* listPieces(value as LazyList<Element>);
    } else {
      text += JSON.stringify(value);
    }
  }
  yield `${text}}`;
}
