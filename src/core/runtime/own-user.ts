import { userInfo } from 'node:os';

/** The user that this process runs as. A uid that has no name, as is common in containers, goes by its number. */
export function ownUserName(): string {
  try {
    return userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}
