CREATE TABLE formulas (
    instance TEXT NOT NULL REFERENCES instances ON DELETE CASCADE,
    examination TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (instance, examination, question)
) WITHOUT ROWID;
