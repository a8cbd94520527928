-- +goose Up
-- A thread's first comment has its own id as thread_id. A deleted comment keeps
-- its row, so that the deletion can be undone.
CREATE TABLE comments (
    id          TEXT PRIMARY KEY,
    resource_id TEXT NOT NULL REFERENCES resources (id),
    thread_id   TEXT NOT NULL,
    quote       TEXT NOT NULL,
    text        TEXT NOT NULL,
    author_id   TEXT NOT NULL,
    agent_id    TEXT NOT NULL,
    via         TEXT NOT NULL,
    -- For an agent's comment in its own right, the person whose request it served.
    for_id      TEXT NOT NULL,
    kind        TEXT NOT NULL,
    -- Set on what an agent's turn said in the thread.
    run_id      TEXT NOT NULL,
    options     TEXT NOT NULL,
    sources     TEXT NOT NULL,
    resolved_by TEXT NOT NULL,
    deleted     BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    edited_at   BIGINT,
    revised_at  BIGINT
);
CREATE INDEX comments_by_resource ON comments (resource_id, id);
CREATE INDEX comments_by_thread ON comments (thread_id, id);
