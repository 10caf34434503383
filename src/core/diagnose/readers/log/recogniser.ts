import type { Component } from '../../facts/cluster.js';
import type { FactType, FactTypes } from '../../facts/facts.js';

/** What a message is about, where its own words may not say: a status message in a `/state` names no task. */
export interface Subject {
  readonly taskId?: string;
  readonly frameworkId?: string;
  readonly agentId?: string;
}

/** One message, from a log or from anywhere else that Mesos's words turn up. */
export interface Message {
  /** Without its log header, and on one line. */
  readonly text: string;
  /** The source file of a glog line, such as `master.cpp`. Ours say `master` or `agent`. */
  readonly file: string | undefined;
  /** What wrote it, going by its source file and its syslog or compose prefix. */
  readonly component: Component | undefined;
  /** Worked out when first asked for. */
  readonly subject: Subject;
  /** As in `Sighting`. */
  readonly time: number | undefined;
  /** State that lasts through one input, for a message that earlier ones explain. `make` creates it, and is its key. Keep it bounded. */
  memory<Memory>(make: () => Memory): Memory;
  /** Records a fact, with this message as its evidence. `key` is as in `Facts.add`. */
  say<Type extends FactType>(type: Type, fields: FactTypes[Type], key?: string): void;
}

/**
 * Turns one kind of message into facts. Its patterns must start with literal text and bound what they repeat, as in
 * `[^']{1,255}`, so that none can backtrack far on a long line.
 */
export interface Recogniser {
  /** It is shown only messages that have one of these, exactly. Each has eight characters or more. */
  readonly phrases: readonly string[];
  /** For a line that a busy cluster logs all day. Its text is not `detached` for it, and its facts should have a `key`. */
  readonly isRoutine?: boolean;
  read(message: Message): void;
}
