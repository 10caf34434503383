import { styleText } from 'node:util';

export type Colour = 'red' | 'green' | 'yellow' | 'bold' | 'dim';

/** The part of stdout or stderr that presenting needs. */
export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

export function paint(output: Output, colour: Colour | undefined, text: string): string {
  const showsColour = output.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return colour && showsColour ? styleText(colour, text, { validateStream: false }) : text;
}

/** Breaks `text` at spaces. A word that is longer than `width` is left whole. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
