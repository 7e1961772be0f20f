//! The conversation: its start and end, and which texts are open.

use std::collections::{BTreeSet, HashMap};

use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use spelunk_dve::Setting;

use crate::Ending;
use crate::document::Document;
use crate::positions::Encoding;
use crate::requests::{self, Refusal};

/// A change carries the whole text.
const FULL_SYNC: u8 = 1;

struct Server<'c> {
    connection: &'c Connection,
    settings: &'c [Setting],
    encoding: Encoding,
    documents: HashMap<String, Document>,
    /// The documents whose diagnostics are out of date.
    stale: BTreeSet<String>,
}

pub fn run(connection: &Connection, settings: &[Setting]) -> Result<Ending, ProtocolError> {
    let encoding = initialise(connection)?;
    let mut server = Server { connection, settings, encoding, documents: HashMap::new(), stale: BTreeSet::new() };
    while let Some(message) = server.next_message() {
        match message {
            Message::Request(request) => {
                server.publish();
                if request.method == "shutdown" {
                    server.send(Response::new_ok(request.id, ()));
                    server.await_exit();
                    return Ok(Ending::Orderly);
                }
                server.respond(request);
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => _ = server.heed(notification),
            Message::Response(_) => {}
        }
    }
    Ok(Ending::Abrupt)
}

fn initialise(connection: &Connection) -> Result<Encoding, ProtocolError> {
    let (id, client) = connection.initialize_start()?;
    let offered = client["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
    let encoding = offered.flat_map(Encoding::deserialize).next().unwrap_or_default();
    let capabilities = json!({
        "positionEncoding": encoding,
        "textDocumentSync": { "openClose": true, "change": FULL_SYNC },
        "completionProvider": { "triggerCharacters": ["."] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
    });
    let server = json!({ "name": "spelunk", "version": env!("CARGO_PKG_VERSION") });
    // `initialize_finish` would end the conversation unless the very next message is `initialized`.
    let answer = Response::new_ok(id, json!({ "capabilities": capabilities, "serverInfo": server }));
    let _ = connection.sender.send(answer.into());
    Ok(encoding)
}

impl Server<'_> {
    /// Diagnostics wait for a pause, so that quick typing does not queue up readings of texts that are gone.
    fn next_message(&mut self) -> Option<Message> {
        self.connection.receiver.try_recv().ok().or_else(|| {
            self.publish();
            self.connection.receiver.recv().ok()
        })
    }

    /// After `shutdown` the protocol has every request refused, and every notification but `exit` dropped.
    fn await_exit(&self) {
        for message in &self.connection.receiver {
            match message {
                Message::Request(Request { id, .. }) => {
                    self.send(Response::new_err(
                        id,
                        ErrorCode::InvalidRequest as i32,
                        "the server has shut down".into(),
                    ));
                }
                Message::Notification(notification) if notification.method == "exit" => return,
                _ => {}
            }
        }
    }

    fn publish(&mut self) {
        while let Some(uri) = self.stale.pop_first() {
            let open = self.documents.get(&uri).map(|it| it.diagnostics(self.encoding, self.settings));
            let params = open.unwrap_or_else(|| json!({ "uri": uri, "diagnostics": [] }));
            self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), params));
        }
    }

    /// A notification that is unknown or malformed is dropped, since it cannot be answered.
    fn heed(&mut self, Notification { method, params }: Notification) -> Option<()> {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str()?.to_owned();
        let text = match &*method {
            "textDocument/didOpen" => Some(document["text"].as_str()?),
            "textDocument/didChange" => Some(params["contentChanges"].as_array()?.last()?["text"].as_str()?),
            "textDocument/didClose" => None,
            _ => return None,
        };
        match text.map(|text| Document { uri: uri.clone(), version: document["version"].as_i64(), text: text.into() }) {
            Some(document) => self.documents.insert(uri.clone(), document),
            None => self.documents.remove(&uri),
        };
        self.stale.insert(uri);
        Some(())
    }

    fn respond(&self, Request { id, method, params }: Request) {
        self.send(match self.answer(&method, &params) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn answer(&self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let unknown = || Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"));
        let handler = requests::handler(method).ok_or_else(unknown)?;
        let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        let document = document.ok_or_else(|| Refusal(ErrorCode::InvalidParams, "no such document is open".into()))?;
        requests::answer(handler, document, self.encoding, params)
    }

    fn send(&self, message: impl Into<Message>) {
        // If the client has gone, the next message that is awaited shows it.
        let _ = self.connection.sender.send(message.into());
    }
}
