// @ts-check
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  client = new LanguageClient("spelunk", { command: "spelunk", args: ["lsp"] }, { documentSelector: ["dve"] });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
