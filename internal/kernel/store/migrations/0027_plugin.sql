-- +goose Up
-- A preinstalled plugin has no row until an admin changes it.
CREATE TABLE plugins (
    name    TEXT PRIMARY KEY,
    state   TEXT NOT NULL,
    -- Both are empty for a bundled plugin, whose files are the program's.
    digest  TEXT NOT NULL,
    archive BYTEA
);
