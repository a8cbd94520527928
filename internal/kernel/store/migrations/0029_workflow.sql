-- +goose Up
CREATE TABLE workflow_versions (
    workflow_id TEXT NOT NULL REFERENCES resources (id),
    version     BIGINT NOT NULL,
    definition  TEXT NOT NULL,
    asker_id    TEXT NOT NULL,
    agent_id    TEXT NOT NULL,
    by_hand     BOOLEAN NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (workflow_id, version)
);

-- A run keeps its own copy, since a plugin's definition goes when the plugin is upgraded.
CREATE TABLE workflow_runs (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL,
    hosts      TEXT NOT NULL
);
