-- +goose Up
-- The imports that stand. Undoing one removes it.
CREATE TABLE imports (
    id       TEXT PRIMARY KEY,
    table_id TEXT NOT NULL,
    -- Digests of the file's sheet, of how it was read, and of the table that it made, if any.
    content  TEXT NOT NULL,
    reading  TEXT NOT NULL,
    creation TEXT NOT NULL,
    landed   BIGINT NOT NULL,
    -- What the table's next import starts from.
    habits   TEXT NOT NULL
);
CREATE INDEX imports_by_table ON imports (table_id, id);
CREATE INDEX imports_by_content ON imports (content);
