#!/usr/bin/env node
// Dependencies ask for the home directory as they load, which throws if there is no HOME and the uid has no account.
try {
  require('node:os').homedir();
} catch {
  process.env.HOME = '/';
}
require('./bundle.js').start();
