-- +goose Up
CREATE TABLE runs (
    id            TEXT PRIMARY KEY,
    goal_id       TEXT NOT NULL UNIQUE REFERENCES resources (id),
    parent_id     TEXT NOT NULL,
    description   TEXT NOT NULL,
    asker_id      TEXT NOT NULL,
    agent_id      TEXT NOT NULL,
    authority     TEXT NOT NULL,
    -- Set when the run is the calls that an outside agent makes with this token.
    credential_id TEXT NOT NULL,
    budget_id     TEXT NOT NULL,
    hosts         TEXT NOT NULL,
    -- The sources of the description, and of the report or error.
    asked_from    TEXT NOT NULL,
    sources       TEXT NOT NULL,
    state         TEXT NOT NULL,
    waiting_for   TEXT NOT NULL DEFAULT '',
    report        TEXT NOT NULL DEFAULT '',
    error         TEXT,
    listed        BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL,
    completed_at  BIGINT
);
CREATE INDEX runs_by_asker ON runs (asker_id, goal_id);
CREATE INDEX runs_by_parent ON runs (parent_id);
CREATE INDEX runs_paused ON runs (id) WHERE waiting_for = 'credit';
CREATE INDEX runs_by_credential ON runs (credential_id, id);

CREATE TABLE steps (
    id     TEXT PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (id),
    seq    INTEGER NOT NULL,
    -- What one model call spent, kept beside the body so that SQL can add it up.
    tokens BIGINT NOT NULL,
    cost   BIGINT,
    body   TEXT NOT NULL,
    UNIQUE (run_id, seq)
);
