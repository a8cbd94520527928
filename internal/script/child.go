package script

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime/debug"
	"strings"
	"time"

	"modernc.org/quickjs"
)

const (
	// childName is the name under which this program becomes a script's process.
	childName     = "atrium-script"
	exitOutOfTime = 3
	maxCallDepth  = 5000
)

//go:embed prelude.js
var prelude string

// Taking over here, rather than in main, makes every program that can run scripts
// able to be their process too, test binaries included.
func init() {
	if len(os.Args) != 1 || os.Args[0] != childName {
		return
	}
	if err := serve(); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve runs jobs until the parent has gone.
func serve() error {
	debug.SetMaxStack(MaxMemory)
	time.Sleep(time.Nanosecond) // The first timer opens a descriptor, which soon nothing may.
	if err := confine(); err != nil {
		return fmt.Errorf("confine the process: %w", err)
	}
	orders := json.NewDecoder(os.Stdin)
	for {
		if err := perform(orders); err != nil {
			return err
		}
	}
}

// perform runs the next job. Making an engine takes longer than most scripts do,
// so it makes one first, while nobody waits.
func perform(orders *json.Decoder) error {
	var job start
	vm, err := newEngine(&job.Code)
	if err != nil {
		return err
	}
	defer vm.Close()
	if err := orders.Decode(&order{Start: &job}); err != nil {
		return err
	}
	defer stopAfter(job.Time)()
	for step, message := "begin", job.Opening; ; step = "resume" {
		line := advance(vm, step, message)
		if _, err := fmt.Println(line); err != nil || !strings.HasPrefix(line, `{"asks"`) {
			return err
		}
		var next struct{ Answers json.RawMessage }
		if err := orders.Decode(&next); err != nil {
			return err
		}
		message = next.Answers
	}
}

// stopAfter ends the process once it has computed for so long. The engine's own
// timeout would not do: it is never looked at inside many of the built-in functions.
func stopAfter(limit time.Duration) (cancel func()) {
	const leastWait = 10 * time.Millisecond
	end, done := processorTime()+limit, make(chan struct{})
	go func() {
		for left := limit; left > 0; left = end - processorTime() {
			select {
			case <-time.After(max(left/2, leastWait)):
			case <-done:
				return
			}
		}
		os.Exit(exitOutOfTime)
	}()
	return func() { close(done) }
}

func newEngine(code *Code) (*quickjs.VM, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	vm.SetMemoryLimit(MaxMemory)
	vm.SetMaxStackSize(maxCallDepth)
	vm.SetModuleLoader(
		func(_ *quickjs.VM, name string) (string, error) {
			if source, found := code.Modules[name]; found {
				return source, nil
			}
			return "", fmt.Errorf("there is no module %s: a script can import only its own files", name)
		},
		func(_ *quickjs.VM, importer, name string) (string, error) {
			if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
				return path.Join(path.Dir(importer), name), nil
			}
			return name, nil
		})
	err = vm.RegisterHostFunc("tell", func(line []any) (any, error) {
		_, err := fmt.Println(line...)
		return nil, err
	})
	if err == nil {
		_, err = vm.Eval(prelude, quickjs.EvalGlobal)
	}
	return vm, err
}

// advance hands the prelude a message, runs the script as far as it goes, and returns the report.
func advance(vm *quickjs.VM, step string, message json.RawMessage) string {
	_, err := vm.Call("$host."+step, string(message))
	for more := err == nil; more; {
		// The engine pauses after a million jobs, with an error that is not the script's.
		var ran int
		ran, err = vm.ExecutePendingJobs()
		more = err != nil && ran >= 1<<20
	}
	var line any
	if err == nil {
		line, err = vm.Call("$host.report")
	}
	if text, ok := line.(string); ok {
		return text
	}
	failure := thrown{Message: fmt.Sprint(err)}
	if e, ok := errors.AsType[*quickjs.Error](err); ok && e.Name != "" {
		failure = thrown{Name: e.Name, Message: e.Message, Stack: e.Stack}
	}
	encoded, _ := json.Marshal(report{Error: &failure}) // Strings always encode.
	return string(encoded)
}
