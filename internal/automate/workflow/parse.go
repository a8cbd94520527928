package workflow

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"atrium/internal/extend/yamlcost"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/schema"
)

const maxSize = 64 << 10

// Problem is one thing that is wrong with a definition.
type Problem struct {
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
	Step    string `json:"step,omitempty"`
}

type problems []Problem

// err is all the problems as one fault.
func (all problems) err() error {
	const mostShown = 5
	if len(all) == 0 {
		return nil
	}
	var shown []string
	for _, p := range all[:min(len(all), mostShown)] {
		text := p.Message
		if p.Step != "" {
			text = fmt.Sprintf("step %q: %s", p.Step, text)
		}
		if p.Line > 0 {
			text = fmt.Sprintf("line %d: %s", p.Line, text)
		}
		shown = append(shown, text)
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(shown, "; ")).With(all)
}

// parse reads and checks a definition. It gives one even with problems, if its steps could be read.
func parse(text string) (*definition, problems) {
	if len(text) > maxSize {
		return nil, problems{{Message: fmt.Sprintf("a definition may be at most %d KiB", maxSize>>10)}}
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	tokens := lexer.Tokenize(text)
	if problem, line := yamlcost.Check(tokens); problem != "" {
		return nil, problems{{Message: problem, Line: line}}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, notYAML(err)
	}
	if len(file.Docs) != 1 || file.Docs[0].Body == nil {
		return nil, problems{{Message: "a definition is one YAML document, with a list of steps"}}
	}
	raw, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, notYAML(err)
	}
	d, err := schema.Decode[definition](schema.For[definition](), raw)
	if err != nil {
		return nil, misshapen(file, err)
	}
	for i := range d.Steps {
		d.Steps[i].line = lineOf(file, fmt.Sprint("steps.", i))
	}
	return &d, d.check(func(path string) int { return lineOf(file, path) })
}

func notYAML(err error) problems {
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return problems{{Message: fmt.Sprintf("this is not valid YAML: %.200s", syntax.GetMessage()), Line: syntax.GetToken().Position.Line}}
	}
	return problems{{Message: fmt.Sprintf("this is not valid YAML: %.200s", err)}}
}

// misshapen splits what the schema refused, each part of which starts with a path such as steps.2.retry.
func misshapen(file *ast.File, err error) (found problems) {
	for part := range strings.SplitSeq(err.Error(), "; ") {
		// The schema calls the whole document "input", which here means something else.
		part = strings.TrimPrefix(part, "input: ")
		path, _, _ := strings.Cut(part, ":")
		found = append(found, Problem{Message: part, Line: lineOf(file, path)})
	}
	return found
}

var (
	dotted = regexp.MustCompile(`^\w+(\.\w+)*$`)
	index  = regexp.MustCompile(`\.(\d+)\b`)
)

// lineOf is the line of what a dotted path names, or zero.
func lineOf(file *ast.File, path string) int {
	if !dotted.MatchString(path) {
		return 0
	}
	query, err := yaml.PathString("$." + index.ReplaceAllString(path, "[$1]"))
	if err != nil {
		return 0
	}
	node, err := query.FilterFile(file)
	if err != nil || node == nil || node.GetToken() == nil {
		return 0
	}
	return node.GetToken().Position.Line
}
