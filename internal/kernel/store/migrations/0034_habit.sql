-- +goose Up
-- Each completed run that called something.
CREATE TABLE habit_runs (
    goal_id      TEXT PRIMARY KEY REFERENCES resources (id),
    person_id    TEXT NOT NULL,
    -- The same for runs that made the same calls on the same resources.
    pattern      TEXT NOT NULL,
    capabilities TEXT NOT NULL,
    -- Whether it counts towards a suggestion.
    counts       BOOLEAN NOT NULL,
    tokens       BIGINT NOT NULL,
    money        BIGINT,
    sources      TEXT NOT NULL
);
CREATE INDEX habit_runs_by_pattern ON habit_runs (person_id, pattern);

-- Patterns that are never suggested again: dismissed, or automated.
CREATE TABLE habits_settled (
    person_id TEXT NOT NULL,
    pattern   TEXT NOT NULL,
    PRIMARY KEY (person_id, pattern)
);

CREATE TABLE habit_drafts (
    task_id       TEXT PRIMARY KEY,
    goal_id       TEXT NOT NULL REFERENCES resources (id),
    automation_id TEXT NOT NULL,
    work          TEXT NOT NULL,
    sources       TEXT NOT NULL
);
CREATE INDEX habit_drafts_by_goal ON habit_drafts (goal_id, task_id);
CREATE INDEX habit_drafts_by_automation ON habit_drafts (automation_id);
