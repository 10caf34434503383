// Takes answers to an `offer watch`'s offers, on a local socket in a directory that only this user can enter.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Access } from '../../client/access.js';
import { filesRefused, isApacheMesos } from '../../client/agents/apache-mesos.js';
import { listenLocally } from '../../net/local-socket.js';
import { messageOf, UserError } from '../../runtime/errors.js';
import { IS_WINDOWS } from '../../runtime/platform.js';
import { describeRefusals } from '../matching/wording.js';
import { describeEnd, showsAStart } from '../task-updates.js';
import type { Order } from './accepted-tasks.js';
import { ANSWER_VERSION, decodeOrder, readMessages, sendMessage, staleOffer, type Request } from './answer-messages.js';
import { formatHandle, SOCKET_DIRECTORY_PREFIX, SOCKET_NAME } from './handles.js';
import { REFUSAL_DEFAULT, type Fate, type HeldOffer, type OfferDesk } from './offer-desk.js';

/** The whole path of a socket must fit in about 100 bytes. */
const PARENT_DIRECTORY_BYTES_MAX = 70;

const FATES: Readonly<Record<Fate, string>> = {
  accepted: 'it has been accepted already',
  declined: 'it has been declined already',
  expired: 'it went unanswered for the whole --hold, and was declined',
  rescinded: 'the master rescinded it',
  disconnected: 'it was lost with the connection to the master',
};

export class AnswerServer {
  readonly #server = createServer();
  readonly #connections = new Set<Socket>();

  private constructor(private readonly socketPath: string) {}

  static async listen(): Promise<AnswerServer> {
    const preferred = resolve(tmpdir());
    const parent = IS_WINDOWS || Buffer.byteLength(preferred) <= PARENT_DIRECTORY_BYTES_MAX ? preferred : '/tmp';
    const answers = new AnswerServer(join(mkdtempSync(join(parent, SOCKET_DIRECTORY_PREFIX)), SOCKET_NAME));
    try {
      await once(listenLocally(answers.#server, answers.socketPath), 'listening');
    } catch (error) {
      answers.close();
      throw error;
    }
    return answers;
  }

  handleFor(offerId: string): string {
    return formatHandle({ offerId, socketPath: this.socketPath });
  }

  serve(desk: OfferDesk, master: { readonly access: Access }): void {
    this.#server.on('connection', (socket) => {
      this.#connections.add(socket);
      socket.on('error', () => {}).on('close', () => this.#connections.delete(socket));
      void converse(socket, desk, master.access);
    });
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#connections) socket.destroySoon();
    rmSync(dirname(this.socketPath), { recursive: true, force: true });
  }
}

async function converse(socket: Socket, desk: OfferDesk, access: Access): Promise<void> {
  try {
    for await (const request of readMessages<Request>(socket)) {
      void answer(request, desk, socket, access).then(
        () => sendMessage(socket, { type: 'done' }),
        (error: unknown) => refuse(socket, error),
      );
    }
  } catch {
    socket.destroy();
  }
}

async function answer(request: Request, desk: OfferDesk, socket: Socket, access: Access): Promise<void> {
  if (request.version !== ANSWER_VERSION) throw new Error('it is from another version of mesosctl');
  const offer = heldOffer(desk, request.offerId);
  if (request.type === 'decline') return desk.decline(offer, request.duration);
  if (request.role !== undefined && request.role !== offer.role) {
    throw declineMisfit(desk, offer, `it is for the role '${offer.role}', not '${request.role}'`);
  }
  const order = decodeOrder(request.order);
  if (order.spec.files) {
    const cannotTakeThem = await isApacheMesos(offer.host, access);
    // Whoever has the files may have left meanwhile.
    if (cannotTakeThem || socket.destroyed) desk.giveBack(offer, REFUSAL_DEFAULT);
    if (cannotTakeThem) throw filesRefused(offer.host);
  }
  await launch(order, heldOffer(desk, offer.id), desk, socket, access);
}

function heldOffer(desk: OfferDesk, offerId: string): HeldOffer {
  const offer = desk.find(offerId);
  if (offer) return offer;
  const fate = desk.fateOf(offerId);
  throw staleOffer(offerId, fate ? FATES[fate] : 'its watch knows of no such offer');
}

async function launch(order: Order, offer: HeldOffer, desk: OfferDesk, socket: Socket, access: Access): Promise<void> {
  const verdict = desk.judge(offer, order.spec);
  if (!verdict.fits) {
    throw declineMisfit(
      desk,
      offer,
      describeRefusals([{ host: offer.host, ...verdict }])
        .join('')
        .trim(),
    );
  }
  const task = desk.accept(offer, order, verdict.grant);
  const { taskId, frameworkId, agentId, host } = task;
  const { hostname, address } = host;
  sendMessage(socket, { type: 'launched', taskId, frameworkId, agentId, host: { hostname, address }, access });
  // If whoever has the files leaves before the task starts, it would wait for them in vain.
  const abandon = (): void => task.kill();
  if (order.spec.files) socket.on('close', abandon);
  const status = await task.arrived;
  socket.off('close', abandon);
  if (showsAStart(status)) return;
  throw new UserError(`The offer ${offer.id} was accepted, but ${taskId} did not start. ${describeEnd(status)}`, {
    code: 'TASK_NOT_STARTED',
    nextStep: 'Remove that cause, and accept another offer.',
  });
}

function declineMisfit(desk: OfferDesk, offer: HeldOffer, why: string): UserError {
  desk.giveBack(offer, REFUSAL_DEFAULT);
  return new UserError(`Declined the offer ${offer.id}, as the task does not fit: ${why}.`, {
    code: 'OFFER_DOES_NOT_FIT',
    nextStep: 'Ask for less, or pass on only the offers that suit the task.',
  });
}

function refuse(socket: Socket, error: unknown): void {
  const { code, message, nextStep } =
    error instanceof UserError
      ? error
      : {
          code: 'ANSWER_NOT_UNDERSTOOD',
          message: `The watch did not understand the answer: ${messageOf(error)}.`,
          nextStep: 'Use the same mesosctl throughout the pipeline.',
        };
  sendMessage(socket, { type: 'refused', code, message, nextStep });
}
