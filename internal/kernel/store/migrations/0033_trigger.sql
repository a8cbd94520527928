-- +goose Up
CREATE TABLE automations (
    id        TEXT PRIMARY KEY REFERENCES resources (id),
    -- The newest revision, and the one that runs. That is zero until one is signed.
    draft     BIGINT NOT NULL,
    signed    BIGINT NOT NULL DEFAULT 0,
    signed_by TEXT NOT NULL DEFAULT '',
    signed_at BIGINT,
    -- Whose rights the signed revision has.
    owner_id  TEXT NOT NULL DEFAULT '',
    enabled   BOOLEAN NOT NULL DEFAULT FALSE,
    -- How far its trigger has been followed, and what it has started today.
    reached   TEXT,
    today     TEXT,
    completed BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE automation_revisions (
    automation_id TEXT NOT NULL REFERENCES automations (id),
    revision      BIGINT NOT NULL,
    definition    TEXT NOT NULL,
    hash          TEXT NOT NULL,
    PRIMARY KEY (automation_id, revision)
);

CREATE TABLE automation_runs (
    id            TEXT PRIMARY KEY,
    automation_id TEXT NOT NULL REFERENCES automations (id),
    -- Names what fired it, so that nothing fires twice.
    cause         TEXT NOT NULL,
    kind          TEXT NOT NULL,
    causes        TEXT NOT NULL,
    input         TEXT NOT NULL,
    -- The sources of its input, and of how it ended.
    sources       TEXT NOT NULL,
    end_sources   TEXT NOT NULL,
    status        TEXT NOT NULL,
    error         TEXT NOT NULL,
    revision      BIGINT NOT NULL DEFAULT 0,
    tries         BIGINT NOT NULL DEFAULT 0,
    executions    TEXT,
    budget_id     TEXT NOT NULL DEFAULT '',
    goal_id       TEXT NOT NULL DEFAULT '',
    -- While it is queued, when it may start. Later, when it stops holding back the next.
    due_at        BIGINT,
    created_at    BIGINT NOT NULL,
    started_at    BIGINT,
    ended_at      BIGINT,
    UNIQUE (automation_id, cause)
);
CREATE INDEX automation_runs_in_order ON automation_runs (automation_id, id);
CREATE INDEX automation_runs_by_status ON automation_runs (automation_id, status, due_at);
CREATE INDEX automation_runs_by_end ON automation_runs (automation_id, ended_at);

-- An actor that is to be woken by events of one type, about one subject or any.
CREATE TABLE event_watches (
    actor_id   TEXT PRIMARY KEY,
    actor_kind TEXT NOT NULL,
    type       TEXT NOT NULL,
    subject    TEXT NOT NULL
);
CREATE INDEX event_watches_by_type ON event_watches (type, subject);
