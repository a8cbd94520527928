package habit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/script"
)

// entry is the function that an automation's script exports.
const entry = "run"

// Replay is how a script compared with a run.
type Replay struct {
	Matched bool       `json:"matched" doc:"The script made every change that the run did, with the same input and in the same order, and no other call."`
	Problem string     `json:"problem,omitempty" doc:"Why it did not match."`
	Calls   []Compared `json:"calls" doc:"The run's calls in order, and then any that only the script made."`
	// Fixed is how pasted judgement shows, since a script that pastes it still matches.
	Fixed  []string        `json:"fixed,omitempty" doc:"Text that the model wrote in the run and that the script would repeat unchanged, whatever it reads."`
	Result json.RawMessage `json:"result,omitempty" doc:"What the script returned."`
}

// Compared is one call in a replay.
type Compared struct {
	Capability  string          `json:"capability"`
	Name        string          `json:"name"`
	Verdict     string          `json:"verdict" enum:"same,skipped,different,missing,extra" doc:"Only a read can be skipped."`
	Input       json.RawMessage `json:"input,omitempty" doc:"Left out if it is large."`
	Differences []string        `json:"differences,omitempty"`
}

// The verdicts on a call.
const (
	same      = "same"
	skipped   = "skipped"
	different = "different"
	missing   = "missing"
	extra     = "extra"
)

// errMismatch is no fault, so that a script cannot catch it and go on.
var errMismatch = errors.New("the script departed from the run")

// player answers a script from a tape. It holds no way to the pipeline, which is
// why a replay can change nothing and send nothing.
type player struct {
	tape   tape
	replay Replay
}

// replay runs code on the run's clock, and fails only if it could not find out.
func (h *Habits) replay(ctx context.Context, c *action.Call, r recorded, code string) (Replay, error) {
	p := newPlayer(r.tape)
	result, err := h.Scripts.Run(ctx, script.Job{
		Code: script.Module(code), Function: entry, Seed: r.RunID, Now: r.Began, Call: p.answer, InOrder: true,
		Context: map[string]any{"caller": script.Caller{ID: c.Asker.ID, Name: c.Asker.Name, Role: c.Asker.Role}},
	})
	thrown, threw := errors.AsType[*fault.Error](err)
	switch {
	case errors.Is(err, errMismatch):
	case threw && ctx.Err() == nil:
		p.replay.Problem = "The script failed: " + thrown.Message
	case err != nil:
		return Replay{}, err
	default:
		p.conclude()
		p.replay.Result, p.replay.Fixed = ifSmall(result), pasted(r, code)
	}
	return p.replay, nil
}

func newPlayer(t tape) *player {
	p := &player{tape: t}
	for _, c := range t {
		verdict := skipped
		if c.required {
			verdict = missing
		}
		p.replay.Calls = append(p.replay.Calls, Compared{Capability: c.CapabilityID, Name: c.Summary, Verdict: verdict, Input: ifSmall(c.Input)})
	}
	return p
}

func (p *player) made(i int) bool { return p.replay.Calls[i].Verdict == same }

func (p *player) answer(_ context.Context, request script.Request) (json.RawMessage, error) {
	if p.replay.Problem != "" {
		return nil, errMismatch
	}
	closest, least, fewest := -1, 0, []string(nil)
	for i, c := range p.tape {
		if p.made(i) || c.CapabilityID != request.Action {
			continue
		}
		found := differences(c.Input, request.Input)
		distance := len(found)
		if distance == 0 {
			found = p.outOfTurn(i)
		}
		if len(found) == 0 {
			p.replay.Calls[i].Verdict = same
			if c.Error != nil {
				return nil, c.Error
			}
			return c.Output, nil
		}
		if closest < 0 || distance < least {
			closest, least, fewest = i, distance, found
		}
	}
	if id := shorten(request.Action, 200); closest < 0 {
		p.replay.Calls = append(p.replay.Calls, Compared{Capability: id, Name: id, Verdict: extra, Input: ifSmall(request.Input)})
		p.replay.Problem = fmt.Sprintf("The script calls %s, and the run made no such call, or fewer of them.", id)
	} else {
		const mostShown = 8
		fewest = fewest[:min(len(fewest), mostShown)]
		p.replay.Calls[closest].Verdict, p.replay.Calls[closest].Differences = different, fewest
		p.replay.Problem = fmt.Sprintf("Call %d, %s, differs: %s.", closest+1, id, strings.Join(fewest, "; "))
	}
	return nil, errMismatch
}

// outOfTurn says why call i cannot be made now. A recorded answer is true only
// between the changes that it came between.
func (p *player) outOfTurn(i int) []string {
	for j, other := range p.tape {
		switch {
		case !other.required:
		case !p.made(j) && p.tape.precedes(j, i):
			return []string{fmt.Sprintf("in the run it came after call %d, %s, which the script has not made yet", j+1, other.CapabilityID)}
		case p.made(j) && p.tape.precedes(i, j):
			return []string{fmt.Sprintf("in the run it came before call %d, %s, which the script has made already", j+1, other.CapabilityID)}
		}
	}
	return nil
}

func (p *player) conclude() {
	with := func(verdict string) int {
		return slices.IndexFunc(p.replay.Calls, func(c Compared) bool { return c.Verdict == verdict })
	}
	switch i := with(missing); {
	case i >= 0:
		p.replay.Problem = fmt.Sprintf("The script ended without making call %d, %s.", i+1, p.tape[i].CapabilityID)
	case with(same) < 0:
		p.replay.Problem = "The script made none of the run's calls."
	default:
		p.replay.Matched = true
	}
}

func ifSmall(value json.RawMessage) json.RawMessage {
	if len(value) > 16<<10 {
		return nil
	}
	return value
}

var (
	// spelling is what differs between a text and its literal in code.
	spelling = regexp.MustCompile(`\\[nrt]|[^\pL\pN]`)
	// name matches ids, paths and addresses, which a script rightly repeats.
	name = regexp.MustCompile(`^([a-z]{3}_\w+|/\S*|https?://\S+)$`)
)

// pasted finds the sentences and figures in the run's changes that the asker did
// not dictate, and that the script holds whole instead of working them out.
func pasted(r recorded, code string) (fixed []string) {
	const sentence, figure, mostShown = 30, 6, 5 // Lengths are in bytes of letters and digits.
	bare := func(text string) string { return spelling.ReplaceAllString(text, "") }
	code, asked := bare(code), bare(r.Description)
	for _, c := range r.tape {
		if !c.required {
			continue
		}
		for _, text := range texts(decode(c.Input)) {
			letters := bare(text)
			telling := len(letters) >= sentence || (len(letters) >= figure && strings.ContainsFunc(letters, unicode.IsDigit))
			if telling && !name.MatchString(text) && strings.Contains(code, letters) && !strings.Contains(asked, letters) {
				fixed = append(fixed, shorten(text, 300))
			}
		}
	}
	fixed = slices.Compact(fixed)
	return fixed[:min(len(fixed), mostShown)]
}
