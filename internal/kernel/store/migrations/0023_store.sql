-- +goose Up
-- A stamp changes whenever something that nodes keep in memory does.
CREATE TABLE stamps (
    topic TEXT PRIMARY KEY,
    stamp TEXT NOT NULL
);
