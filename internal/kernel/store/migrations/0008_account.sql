-- +goose Up
CREATE TABLE accounts (
    id            TEXT PRIMARY KEY REFERENCES principals (id),
    email         TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL DEFAULT '',
    joined        BOOLEAN NOT NULL DEFAULT FALSE,
    assistant_id  TEXT NOT NULL REFERENCES principals (id),
    space_id      TEXT NOT NULL REFERENCES resources (id)
);

CREATE TABLE credentials (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    person_id  TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    stale_at   BIGINT
);
CREATE INDEX credentials_by_person ON credentials (person_id, kind, id);
