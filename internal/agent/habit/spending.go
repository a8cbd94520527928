package habit

import "atrium/internal/kernel/budget"

// Spending is what went on models.
type Spending struct {
	Tokens int64    `json:"tokens"`
	USD    *float64 `json:"usd" doc:"Null when a model's price is unknown."`
}

// Savings estimates what an automation has kept an agent from spending.
type Savings struct {
	Runs     int64    `json:"runs" doc:"How many the automation has completed."`
	Saved    Spending `json:"saved" doc:"That many times the usual cost."`
	Usual    Spending `json:"usual" doc:"The mean cost of an agent's run with the same calls, when the script was drafted."`
	Drafting Spending `json:"drafting" doc:"Paid once, and not taken off what was saved."`
}

func (w work) savings(runs int64) *Savings {
	return &Savings{Runs: runs, Saved: w.Usual.over(runs), Usual: w.Usual.over(1), Drafting: w.Spent.over(w.Spent.Runs)}
}

// tally is what some runs, or calls to a model, spent together.
type tally struct {
	Runs     int64 `json:"runs"`
	Tokens   int64 `json:"tokens"`
	Money    int64 `json:"money"`
	Unpriced int64 `json:"unpriced"`
}

// tallied reads a [tally] from the rows r of habit_runs.
const tallied = `COUNT(*) AS runs, COALESCE(SUM(r.tokens), 0) AS tokens, COALESCE(SUM(r.money), 0) AS money,
	COUNT(*) FILTER (WHERE r.money IS NULL) AS unpriced`

func (t *tally) add(tokens int64, money *int64) {
	t.Runs, t.Tokens = t.Runs+1, t.Tokens+tokens
	if money != nil {
		t.Money += *money
	} else if tokens > 0 {
		t.Unpriced++
	}
}

// over is what some number of runs cost at the tally's mean. The money is unknown
// as a whole if any part of it is.
func (t tally) over(runs int64) Spending {
	spending := Spending{Tokens: t.Tokens * runs / max(t.Runs, 1)}
	if t.Unpriced == 0 {
		spending.USD = new(budget.Dollars(t.Money * runs / max(t.Runs, 1)))
	}
	return spending
}
