// What every part of a frame is drawn with.
import measure from 'fast-string-truncated-width';
import { printable } from '../../core/flags/printable.js';
import { partitionPoint } from '../../core/runtime/collections.js';
import { size } from '../format.js';
import type { Colour } from '../terminal.js';

export interface Canvas {
  /** Infinite for a pipe. */
  readonly columns: number;
  readonly rows: number;
  paint(colour: Colour | undefined, text: string): string;
}

const BAR_COLUMNS_MIN = 4;
const BAR_COLUMNS_MAX = 20;
const BAR_COLUMNS_UNBOUNDED = 10;
/** About what a row of agents needs beside its three bars. */
const TEXT_COLUMNS = 66;

const NEARLY_FULL = 0.75;
const FULL = 0.9;

const TEXT_CHARACTERS_MAX = 1000;
const ESCAPE = '\x1b';
const PLAIN_STYLE = `${ESCAPE}[0m`;
const STYLE_OR_CHARACTER = /\p{Cc}\[\d+m|./gu;

/** The library's own cut is misplaced in a line that has bars, so it only measures. */
const widthOf = (text: string): number => measure(text).width;

/** A line, which may be coloured, cut to fit. */
export function clip(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  const ends = Array.from(line.matchAll(STYLE_OR_CHARACTER), (piece) => piece.index + piece[0].length);
  const fitting = partitionPoint(ends, (end) => widthOf(line.slice(0, end)) < columns);
  const kept = line.slice(0, ends[fitting - 1] ?? 0);
  return `${kept}…${kept.includes(ESCAPE) ? PLAIN_STYLE : ''}`;
}

/** Someone else's text, made safe to draw. */
export function foreign(text: string, columns = TEXT_CHARACTERS_MAX): string {
  return clip(printable(text.slice(0, TEXT_CHARACTERS_MAX)), columns);
}

/** `12,345`. */
export function grouped(count: number): string {
  return String(count).replaceAll(/\B(?=(\d{3})+$)/g, ',');
}

export function fractionOf(used: number, total: number): number {
  return used > 0 ? used / total : 0;
}

export function fullness(fraction: number): Colour {
  if (fraction >= FULL) return 'red';
  return fraction >= NEARLY_FULL ? 'yellow' : 'green';
}

/** It is empty only at zero, and full only at one or more. */
export function bar(canvas: Canvas, fraction: number, colour = fullness(fraction)): string {
  const room = canvas.columns === Infinity ? BAR_COLUMNS_UNBOUNDED : Math.floor((canvas.columns - TEXT_COLUMNS) / 3);
  const width = Math.min(Math.max(room, BAR_COLUMNS_MIN), BAR_COLUMNS_MAX);
  const part = Math.min(Math.max(Math.round(fraction * width), Number(fraction > 0)), width - 1);
  const filled = fraction >= 1 ? width : part;
  return canvas.paint(colour, '█'.repeat(filled)) + canvas.paint('dim', '░'.repeat(width - filled));
}

/** `1.5/4` or `512M/8G`. */
export function ratio(resource: string, used: number, total: number): string {
  const format = resource === 'mem' || resource === 'disk' ? size : (amount: number) => Number(amount.toFixed(2));
  return `${format(used)}/${format(total)}`;
}

export function useBar(canvas: Canvas, resource: string, used: number, total: number): string {
  return `${bar(canvas, fractionOf(used, total))} ${ratio(resource, used, total)}`;
}
