-- +goose Up
-- A board is named after its first task. Another task takes it over to try its failures again.
CREATE TABLE job_boards (
    id        TEXT PRIMARY KEY,
    subject   TEXT NOT NULL,
    asker_id  TEXT NOT NULL,
    sources   TEXT NOT NULL,
    task_id   TEXT NOT NULL,
    budget_id TEXT NOT NULL
);
CREATE INDEX job_boards_by_asker ON job_boards (asker_id, subject, id);

-- A job has a row from when it starts. Its output is in its execution.
CREATE TABLE jobs (
    board_id     TEXT NOT NULL REFERENCES job_boards (id),
    name         TEXT NOT NULL,
    task_id      TEXT NOT NULL,
    status       TEXT NOT NULL,
    tries        BIGINT NOT NULL,
    execution_id TEXT NOT NULL,
    error        TEXT NOT NULL,
    repeatable   BOOLEAN NOT NULL,
    value        TEXT NOT NULL,
    sources      TEXT NOT NULL,
    due_at       BIGINT,
    started_at   BIGINT NOT NULL,
    ended_at     BIGINT,
    PRIMARY KEY (board_id, name)
);
