-- +goose Up
CREATE TABLE budgets (
    id        TEXT PRIMARY KEY,
    parent_id TEXT NOT NULL,
    root_id   TEXT NOT NULL,
    closed    BOOLEAN NOT NULL,
    allowed   TEXT NOT NULL,
    used      TEXT NOT NULL
);
CREATE INDEX budgets_by_parent ON budgets (parent_id);
