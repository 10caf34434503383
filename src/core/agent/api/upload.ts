// The route by which a client sends files for its tasks. staging/ takes the connection from there.
import type { Duplex } from 'node:stream';
import { UPLOAD_PATH, UPLOAD_PROTOCOL } from '../../net/file-set.js';
import { textReply } from '../../net/http/replies.js';
import type { UpgradeRoute } from '../../net/http/router.js';
import { idProblem } from '../../protocol/problems.js';
import type { FileSetId } from '../host.js';

export function uploadRoute(accept: (id: FileSetId, connection: Duplex) => void): UpgradeRoute {
  return {
    path: UPLOAD_PATH,
    protocol: UPLOAD_PROTOCOL,
    handle({ query }) {
      const id = { frameworkId: query.get('framework_id') ?? '', setId: query.get('set_id') ?? '' };
      const problem = idProblem(id.frameworkId) ?? idProblem(id.setId);
      if (problem) return textReply(400, `Expecting 'framework_id=value&set_id=value' in query: ${problem}`);
      return (connection) => accept(id, connection);
    },
  };
}
