// Draws what is on a terminal's screen as an SVG.
import type { IBufferCell, IBufferLine, Terminal } from '@xterm/headless';

const FONT_SIZE = 14;
const CELL_WIDTH = 8.4;
const LINE_HEIGHT = 19;
const MARGIN = 16;
const FONTS = 'DejaVu Sans Mono, Menlo, Consolas, monospace';

const BACKGROUND = '#14181f';
const INK = '#dde3ea';
/** The eight ANSI colours. */
const PALETTE = ['#6e7681', '#ff7b72', '#56d364', '#e3b341', '#79c0ff', '#d2a8ff', '#56d4dd', INK];

interface Word {
  readonly column: number;
  readonly style: string;
  text: string;
}

function styleOf(cell: IBufferCell): string {
  return [
    cell.isFgPalette() ? ` fill="${PALETTE[cell.getFgColor() % PALETTE.length]}"` : '',
    cell.isBold() ? ' font-weight="bold"' : '',
    cell.isDim() ? ' fill-opacity="0.6"' : '',
  ].join('');
}

function wordsOf(line: IBufferLine): Word[] {
  const words: Word[] = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    if (!cell?.getChars().trim()) continue;
    const [last, style] = [words.at(-1), styleOf(cell)];
    if (last?.style === style && last.column + last.text.length === column) last.text += cell.getChars();
    else words.push({ column, style, text: cell.getChars() });
  }
  return words;
}

const widthOf = (cells: number): number => Math.round(cells * CELL_WIDTH * 10) / 10;

/** Each word is placed and sized by itself, so that columns line up in whichever font the viewer has. */
function drawWord({ column, style, text }: Word, row: number): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${widthOf(column)}" y="${row * LINE_HEIGHT}" textLength="${widthOf(text.length)}"${style}>${escaped}</text>`;
}

export function screenSvg({ buffer, cols }: Terminal): string {
  const lines = Array.from({ length: buffer.active.length }, (_, row) => buffer.active.getLine(row));
  const rows = lines.map((line) => (line ? wordsOf(line) : []));
  const shown = rows.slice(0, rows.findLastIndex((words) => words.length > 0) + 1);
  const [width, height] = [widthOf(cols) + 2 * MARGIN, shown.length * LINE_HEIGHT + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN + FONT_SIZE})" font-family="${FONTS}" font-size="${FONT_SIZE}" fill="${INK}">`,
    ...shown.map((words, row) => words.map((word) => drawWord(word, row)).join('')),
    '</g>',
    '</svg>\n',
  ].join('\n');
}
