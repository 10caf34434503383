// Findings get pasted into chats and tickets, so whatever they quote is masked first.

const MASK = '***';
const SECRET_NAME = String.raw`[\w.-]{0,40}(?:secret|password|passwd|token|api[_-]?key|access[_-]?key|signature)(?!_?(?:file|path|resolver|generator))[\w.-]{0,20}`;
const VALUE = String.raw`(?:\\?"[^"\\]{1,2000}|'[^']{1,2000}|[^\s"'\\&;,}]{1,2000})`;

const URL_PASSWORD = /(\/\/[^\s/:@]{0,200}:)[^\s@]{1,500}(?=@)/g;
/** `--password=x`, `?token=x`, `DB_PASSWORD=x`, `"secret": "x"` and `secret: "x"`. Prose such as `secret: the file` has no quote. */
const NAMED_SECRET = new RegExp(String.raw`\b(${SECRET_NAME}(?:=|\\?"? ?: ?(?=\\?["'])))(${VALUE})`, 'gi');
const SPACED_FLAG = new RegExp(String.raw`(--${SECRET_NAME} )(?!-)(${VALUE})`, 'gi');
/** Inline credentials may be JSON or a `principal secret` pair. A path to them is no secret. */
const INLINE_CREDENTIALS =
  /(--(?:credentials?|docker_config)=)(?!["']?(?:file:\/\/|\/|\w:\\))(?:'[^']*'|".*?"(?= --|$)|\S+)/g;
const AUTHORIZATION = /(\bAuthorization["']?: ?["']?(?:Basic|Bearer|token=) ?)[\w+/=.-]+/gi;
/** What follows a join token's role and address, however much of it was pasted. */
const JOIN_TOKEN = /(\bmesosctl1:[a-z]{1,20}:[\d.]{7,15}:\d{1,5}:)[\w:-]+/g;

function maskValue(_all: string, name: string, value: string): string {
  return `${name}${/^(?:\\?"|')/.exec(value)?.[0] ?? ''}${MASK}`;
}

export function maskSecrets(text: string): string {
  return text
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(INLINE_CREDENTIALS, `$1${MASK}`)
    .replace(AUTHORIZATION, `$1${MASK}`)
    .replace(JOIN_TOKEN, `$1${MASK}`)
    .replace(NAMED_SECRET, maskValue)
    .replace(SPACED_FLAG, maskValue);
}
