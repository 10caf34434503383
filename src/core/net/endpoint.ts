import type { Metrics } from '../metrics/metrics.js';
import type { Logger } from '../runtime/logger.js';
import type { Gate } from './auth/gate.js';
import type { Handler, HttpRequest, RequestHead } from './http/exchange.js';
import { Router } from './http/router.js';
import { HttpServer, type ServerOptions } from './http/server.js';
import { strangerLimits } from './http/strangers.js';
import { senderOf, SocketTransport } from './libprocess/socket-transport.js';
import type { GuardedTransport, PortTransport } from './libprocess/transport.js';
import type { SecurePort } from './tls/secure-port.js';

export interface EndpointOptions extends Pick<ServerOptions, 'clock' | 'strangers'> {
  /** The daemon's own actor id, which its paths may start with. */
  readonly actor: string;
  readonly ip: string;
  readonly port: number;
  readonly hostname: string;
  /** Where peers reach it, if that is not where it listens. */
  readonly advertiseIp?: string;
  readonly advertisePort?: number;
  /** Without one, anyone may call every route. */
  readonly gate?: Gate;
  /** Without it, the port and its messages are plain text. */
  readonly secure?: SecurePort;
  readonly log: Logger;
  readonly metrics: Metrics;
}

/** Sees each message, and each request that the gate has let in, and passes on those that are to be handled. */
export type Interceptor = (request: HttpRequest, next: Handler) => ReturnType<Handler>;

/** A daemon's presence on the network: HTTP routes and libprocess messages, on one port. */
export interface Endpoint<Transport = GuardedTransport> {
  /** The port it listens on. */
  readonly port: number;
  readonly advertised: { readonly ip: string; readonly port: number };
  readonly router: Router;
  readonly gate: Gate | undefined;
  readonly transport: Transport;
  intercept(interceptor: Interceptor): void;
  /** Cuts every peer off, and gives a new router and transport on the same port. A master does this for each term. */
  renew(): Pick<Endpoint, 'router' | 'transport'>;
  /** Lets what has already been sent go out first. */
  close(): Promise<void>;
}

/** Routes and actors that are added before the next `await` are there for the very first request. */
export async function openEndpoint(options: EndpointOptions): Promise<Endpoint<PortTransport>> {
  const dispatch: Handler = (request) => {
    const sender = senderOf(request);
    return sender === undefined ? router.handle(request) : transport.receive(request, sender);
  };
  let interceptor: Interceptor | undefined;
  let router = new Router(options.actor);
  const { gate, secure, log, metrics, strangers = strangerLimits() } = options;
  const callerOf = (request: RequestHead): string | undefined => {
    const sender = senderOf(request);
    if (sender === undefined) return gate?.admit(request, router.realmOf(request));
    secure?.screenMessage(request, sender);
    return undefined;
  };
  const server = new HttpServer({
    ...options,
    strangers,
    tls: secure?.listener,
    isAuthenticated: gate?.guards('readonly') && gate.guards('readwrite'),
    findUpgrade(path) {
      const route = router.findUpgrade(path);
      return route && gate ? gate.guardUpgrade(route) : route;
    },
    screen: (gate ?? secure) && callerOf,
    isTrusted(request) {
      const sender = senderOf(request);
      if (sender === undefined) return router.realmOf(request) !== 'open';
      return request.certificate !== undefined || transport.vouchesFor(request, sender);
    },
    handle(request) {
      // The gate is asked again, as the routes may have changed while the body came in.
      if (gate) Object.assign(request, { principal: callerOf(request) });
      return interceptor ? interceptor(request, dispatch) : dispatch(request);
    },
  });
  const port = await server.listen();
  const advertised = { ip: options.advertiseIp ?? options.ip, port: options.advertisePort ?? port };
  const openTransport = (): SocketTransport =>
    new SocketTransport(`${advertised.ip}:${advertised.port}`, log, metrics, secure?.dial, strangers.count / 2);
  let transport = openTransport();
  return {
    port,
    advertised,
    router,
    gate,
    transport,
    intercept: (given) => void (interceptor = given),
    renew() {
      void transport.close();
      server.dropConnections();
      [router, transport] = [new Router(options.actor), openTransport()];
      return { router, transport };
    },
    async close() {
      await Promise.all([transport.close(), server.close()]);
    },
  };
}
