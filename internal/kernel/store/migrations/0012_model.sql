-- +goose Up
-- A provider's key is in the vault.
CREATE TABLE model_providers (
    name     TEXT PRIMARY KEY,
    kind     TEXT NOT NULL,
    base_url TEXT NOT NULL,
    has_key  BOOLEAN NOT NULL
);

-- What an admin said about a model, over what the catalogue says.
CREATE TABLE model_overrides (
    model    TEXT PRIMARY KEY,
    provider TEXT NOT NULL,
    facts    TEXT NOT NULL
);

CREATE TABLE model_policy (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    policy TEXT NOT NULL
);
