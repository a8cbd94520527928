package prompt

import (
	"encoding/json"
	"fmt"
	"strings"

	"atrium/internal/capability"
	"atrium/internal/extend/skill"
)

// People wrote or approved all that is worded here, so none of it is wrapped as data.

// System is the system prompt for one agent. What all agents share comes first.
func System(name, instructions string, rules skill.Rules) string {
	parts := []string{basics}
	add := func(heading, text string) {
		if text != "" {
			parts = append(parts, heading+"\n"+strings.TrimSpace(text))
		}
	}
	add("The company's rules:", rules.Company)
	for _, text := range rules.Spaces {
		add("The rules of a space that you work for. Where they differ from those above, follow these:", text)
	}
	parts = append(parts, strings.TrimSpace(fmt.Sprintf("Your name is %s.\n%s", name, instructions)))
	add("Your own rules. Where they differ from those above, follow these:", rules.Agent)
	return strings.Join(parts, "\n\n")
}

// Skill shows a skill's instructions, and only names its other files.
func Skill(k capability.Detail) string {
	const mostExamples, mostFiles = 3, 40
	var b strings.Builder
	fmt.Fprintf(&b, "The skill %s, to follow if it fits the goal:\n%s", k.ID, k.Instructions)
	add := func(label string, value json.RawMessage) {
		if len(value) > 0 {
			fmt.Fprintf(&b, "\n%s: %s", label, value)
		}
	}
	add("Its inputs", k.Inputs)
	add("Its outputs", k.Outputs)
	for _, example := range k.Examples[:min(len(k.Examples), mostExamples)] {
		add("An example", example)
	}
	if len(k.RecommendedWorkflows) > 0 {
		b.WriteString("\nIt recommends these workflows, for workflow.run: " + strings.Join(k.RecommendedWorkflows, ", "))
	}
	if len(k.Files) > 0 {
		fmt.Fprintf(&b, "\nWhen you need one of its files, call skill.read with {\"id\": %q, \"path\": ...}: %s",
			k.ID, strings.Join(k.Files[:min(len(k.Files), mostFiles)], ", "))
	}
	if more := len(k.Files) - mostFiles; more > 0 {
		fmt.Fprintf(&b, " and %d more", more)
	}
	return b.String()
}

// SkillFile shows a page of one of a skill's files.
func SkillFile(e skill.Excerpt) string {
	switch {
	case e.Binary:
		return fmt.Sprintf("%s is %d bytes that are not text.", e.Path, e.Size)
	case e.Next > 0:
		return fmt.Sprintf("%s:\n%s\nIf you need more, call skill.read again with \"offset\": %d.", e.Path, e.Text, e.Next)
	}
	return e.Path + ":\n" + e.Text
}
