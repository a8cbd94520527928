package model

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"atrium/internal/kernel/fault"
)

// The failures that callers treat apart. Test for them with [errors.Is].
var (
	// ErrNoModel means that no usable model is configured.
	ErrNoModel = errors.New("no model is configured")
	// ErrNoCredit means that the account with the provider must be topped up.
	ErrNoCredit = errors.New("the provider's credit is used up")
	// ErrContextFull means that the prompt must be made shorter.
	ErrContextFull = errors.New("the prompt exceeds the context window")
	// ErrUnsupported is what a driver returns for something that its vendor does not offer.
	ErrUnsupported = errors.New("the provider does not offer this")
)

// setback is one model's failure, in words that are safe to show. Unlike other
// errors, it lets the next model have a try.
type setback struct {
	code     fault.Code
	message  string
	sentinel error

	retry bool          // the same model may be asked again
	wait  time.Duration // not before this long
	plain bool          // it may take the request without signatures and output schema
	brief bool          // it may take the request with a lower output limit
}

func newSetback(code fault.Code, sentinel error, format string, args ...any) *setback {
	return &setback{code: code, sentinel: sentinel, message: fmt.Sprintf(format, args...)}
}

func (s *setback) Error() string { return s.message }
func (s *setback) Unwrap() error { return s.sentinel }

func (s *setback) again(wait time.Duration) *setback {
	s.retry, s.wait = true, wait
	return s
}

// asFault reports several setbacks as one fault, coded after the first. It is
// [ErrNoModel] only if all of them are.
func asFault(setbacks ...*setback) *fault.Error {
	someExist := slices.ContainsFunc(setbacks, func(s *setback) bool { return !errors.Is(s, ErrNoModel) })
	errs := make([]any, len(setbacks))
	for i, s := range setbacks {
		if someExist && errors.Is(s, ErrNoModel) {
			s.sentinel = nil
		}
		errs[i] = s
	}
	return fault.New(setbacks[0].code, "%w"+strings.Repeat("; then %w", len(errs)-1), errs...)
}

// stopped is the fault for a context that has ended.
func stopped(ctx context.Context) *fault.Error {
	return fault.New(fault.From(ctx.Err()).Code, "the model call was stopped: %w", ctx.Err())
}

var errBroken = errors.New("its reply broke off")

// explain turns a driver's error into a setback.
func (t target) explain(err error) *setback {
	if vendor, ok := errors.AsType[*vendorError](err); ok {
		failure := t.explainVendor(vendor)
		if vendor.status == http.StatusBadRequest && !errors.Is(failure, ErrNoCredit) {
			failure.plain, failure.brief = vendor.says(saysExtras), vendor.says(saysLongReply)
		}
		return failure
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // The wrapper repeats the address, which may hold a password.
	}
	switch {
	case errors.Is(err, ErrUnsupported):
		return newSetback(fault.Unavailable, nil, "%s failed: %s; choose another provider for this role", t, err)
	case errors.Is(err, errRedirected), errors.Is(err, errEndless):
		return newSetback(fault.Unavailable, nil, "%s failed: %s", t, err)
	case unsent(err):
		return newSetback(fault.Unavailable, nil, "%s could not be reached (%s); check that the server is running and the base URL is right", t, t.scrub(err.Error())).again(0)
	}
	return newSetback(fault.Unavailable, nil, "%s failed: %s", t, t.scrub(err.Error())).again(0)
}

func (t target) explainVendor(e *vendorError) *setback {
	said := t.scrub(e.message)
	switch {
	case e.status == http.StatusUnauthorized || e.says(saysWrongKey):
		// Its words are left out: vendors quote parts of the key here.
		return newSetback(fault.Unavailable, nil, "%s did not accept the API key; an admin must %s", t, t.provider.howToSetKey())
	case e.status == http.StatusPaymentRequired || e.says(saysNoCredit):
		return newSetback(fault.Unavailable, ErrNoCredit, "%s has no credit left; an admin must top up the account or choose another model (it said: %s)", t, said)
	case e.status == http.StatusTooManyRequests:
		return newSetback(fault.RateLimited, nil, "%s is limiting requests (it said: %s)", t, said).again(e.wait)
	case e.status == http.StatusRequestEntityTooLarge || e.says(saysContextFull):
		return newSetback(fault.TooLarge, ErrContextFull, "the prompt is too long for %s (it said: %s)", t, said)
	case e.status == http.StatusNotFound:
		return newSetback(fault.Unavailable, nil, "%s was not found; check the model's name and the base URL, which often ends in /v1 (it said: %s)", t, said)
	case e.passing():
		return newSetback(fault.Unavailable, nil, "%s is overloaded or down (it said: %s)", t, said).again(e.wait)
	}
	return newSetback(fault.Unavailable, nil, "%s turned the request down (it said: %s)", t, said)
}

// unsent reports whether the request never reached a server.
func unsent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}

// billable reports whether a provider may charge for an attempt that ended in err.
func billable(err error) bool {
	if vendor, ok := errors.AsType[*vendorError](err); ok {
		return vendor.midStream
	}
	return !unsent(err) && !errors.Is(err, errRedirected) && !errors.Is(err, ErrUnsupported)
}

var wordOfText = regexp.MustCompile(`[^\s"',;()]+`)

// scrub makes a server's words short and safe: it drops the key, and any word
// that holds either end of it.
func (t target) scrub(text string) string {
	const end, longest, hidden = 8, 300, "[key]"
	if key := t.key; key != "" {
		text = strings.NewReplacer(key, hidden, url.QueryEscape(key), hidden).Replace(text)
		text = wordOfText.ReplaceAllStringFunc(text, func(word string) string {
			if len(key) > end && (strings.Contains(word, key[:end]) || strings.Contains(word, key[len(key)-end:])) {
				return hidden
			}
			return word
		})
	}
	runes := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}
