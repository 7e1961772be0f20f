CREATE TABLE suite (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    scoring TEXT NOT NULL -- JSON, with the keys of a suite
);
CREATE TABLE tools (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    command TEXT NOT NULL -- JSON: [word, ...]
) WITHOUT ROWID;
CREATE TABLE instances (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    path TEXT NOT NULL,
    parameters TEXT NOT NULL, -- JSON: [[name, value], ...]
    fingerprint TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE known (
    instance TEXT NOT NULL REFERENCES instances ON DELETE CASCADE,
    examination TEXT NOT NULL,
    question TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (instance, examination, question)
) WITHOUT ROWID;
CREATE TABLE machines (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    system TEXT NOT NULL,
    processor TEXT NOT NULL,
    cores INTEGER NOT NULL,
    memory_bytes INTEGER NOT NULL,
    harness TEXT NOT NULL,
    UNIQUE (host, system, processor, cores, memory_bytes, harness)
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    instance TEXT NOT NULL REFERENCES instances ON DELETE CASCADE,
    examination TEXT NOT NULL,
    tool TEXT NOT NULL REFERENCES tools ON DELETE CASCADE,
    repeat INTEGER NOT NULL,
    machine INTEGER NOT NULL REFERENCES machines,
    outcome TEXT NOT NULL,
    limit_seconds REAL NOT NULL,
    limit_bytes INTEGER NOT NULL,
    started INTEGER NOT NULL, -- seconds since 1970
    wall_seconds REAL NOT NULL,
    cpu_seconds REAL NOT NULL,
    peak_bytes INTEGER NOT NULL,
    memory TEXT NOT NULL, -- JSON: [[milliseconds, KiB], ...]
    UNIQUE (instance, examination, tool, repeat)
);
CREATE TABLE answers (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    question TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, question)
) WITHOUT ROWID;
CREATE TABLE outputs (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    status TEXT NOT NULL,
    stdout TEXT NOT NULL,
    stderr TEXT NOT NULL
);
