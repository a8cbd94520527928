-- +goose Up
-- A connection's secret and tokens are in the vault.
CREATE TABLE connections (
    id       TEXT PRIMARY KEY,
    scope    TEXT NOT NULL,
    -- The person whose it is, '' for the company, or its own id for an internal one.
    owner_id TEXT NOT NULL,
    name     TEXT NOT NULL,
    base_url TEXT NOT NULL,
    auth     TEXT NOT NULL,
    -- Until then, one caller on one node may renew its token.
    renewing_until BIGINT NOT NULL DEFAULT 0,
    UNIQUE (name, owner_id)
);

-- Sign-ins that have been started and not finished, by the hash of their state.
CREATE TABLE connection_sign_ins (
    id            TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL,
    person_id     TEXT NOT NULL,
    expires_at    BIGINT NOT NULL
);
