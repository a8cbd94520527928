package mcpserver

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"atrium/internal/capability"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
)

// argument is one of a skill's inputs, where those are written as a JSON Schema.
type argument struct {
	mcp.PromptArgument
	// embeds says that its value is the URI of a resource to attach.
	embeds  bool
	choices []string
}

func argumentsOf(skill capability.Detail) (all []argument) {
	input := gjson.ParseBytes(skill.Inputs)
	input.Get("properties").ForEach(func(name, field gjson.Result) bool {
		a := argument{embeds: field.Get("format").Str == "uri"}
		a.Name, a.Description = name.Str, field.Get("description").Str
		a.Required = slices.ContainsFunc(input.Get("required").Array(), func(required gjson.Result) bool { return required.Str == name.Str })
		for _, choice := range field.Get("enum").Array() {
			a.choices = append(a.choices, choice.String())
		}
		all = append(all, a)
		return true
	})
	return all
}

// listPrompts gives each skill as a prompt, named by its id.
func (c *client) listPrompts(ctx context.Context, cursor string) (*mcp.ListPromptsResult, error) {
	caller, err := c.caller(ctx)
	if err != nil {
		return nil, err
	}
	skills, err := c.Catalog.List(ctx, caller, []capability.Type{capability.Skill}, action.Paging{Limit: pageSize, Cursor: cursor})
	if err != nil {
		return nil, err
	}
	list := &mcp.ListPromptsResult{Cacheable: private, Prompts: []*mcp.Prompt{}, NextCursor: skills.Next}
	for _, summary := range skills.Items {
		skill, err := c.Catalog.Get(ctx, caller, summary.ID)
		if fault.Is(err, fault.NotFound) {
			continue // It has just gone.
		} else if err != nil {
			return nil, err
		}
		prompt := &mcp.Prompt{Name: skill.ID, Title: skill.Name, Description: skill.Description}
		for _, a := range argumentsOf(skill) {
			prompt.Arguments = append(prompt.Arguments, &a.PromptArgument)
		}
		list.Prompts = append(list.Prompts, prompt)
	}
	return list, nil
}

func (c *client) getPrompt(ctx context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	prompt, err := c.prompt(ctx, r, requestedName(ctx))
	if err != nil {
		return nil, protocolError(err)
	}
	return prompt, nil
}

// formKey names the form that asks for the arguments that were left out.
const formKey = "arguments"

func (c *client) prompt(ctx context.Context, r *mcp.GetPromptRequest, id string) (*mcp.GetPromptResult, error) {
	skill, err := read[capability.Detail](ctx, c, "skill.get", action.ByID{ID: id})
	if err != nil {
		return nil, err
	}
	given := map[string]string{}
	maps.Copy(given, r.Params.Arguments)
	form, asked := r.Params.InputResponses[formKey].(*mcp.ElicitResult)
	for name, value := range orZero(form).Content {
		if said, isText := value.(string); isText {
			given[name] = said
		}
	}
	arguments := argumentsOf(skill)
	missing := slices.DeleteFunc(slices.Clone(arguments), func(a argument) bool { return !a.Required || given[a.Name] != "" })
	switch {
	case len(missing) == 0:
	case asked || orZero(r.ClientCapabilities()).Elicitation == nil:
		return nil, fault.New(fault.InvalidInput, "the prompt %s needs the argument %s", skill.ID, missing[0].Name)
	default:
		return &mcp.GetPromptResult{InputRequests: mcp.InputRequestMap{formKey: formFor(skill, missing)}}, nil
	}
	content, err := c.skillContent(ctx, skill, arguments, given)
	prompt := &mcp.GetPromptResult{Description: skill.Description}
	for _, part := range content {
		prompt.Messages = append(prompt.Messages, &mcp.PromptMessage{Role: "user", Content: part})
	}
	return prompt, err
}

func formFor(skill capability.Detail, missing []argument) *mcp.ElicitParams {
	properties, required := fields{}, []string{}
	for _, a := range missing {
		field := fields{"type": "string", "description": cmp.Or(a.Description, a.Name)}
		if a.choices != nil {
			field["enum"] = a.choices
		}
		properties[a.Name], required = field, append(required, a.Name)
	}
	return &mcp.ElicitParams{
		Mode: "form", Message: skill.Name + " needs to know more.",
		RequestedSchema: fields{"type": "object", "properties": properties, "required": required},
	}
}

// imageTypes are those that models read.
var imageTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

// skillContent is the instructions, the resources that the arguments name, and the images that the instructions show.
func (c *client) skillContent(ctx context.Context, skill capability.Detail, arguments []argument, given map[string]string) ([]mcp.Content, error) {
	var (
		inputs   string
		attached []mcp.Content
		room     = maxMedia
	)
	for _, a := range arguments {
		value := given[a.Name]
		if value == "" {
			continue
		}
		inputs += "\n- " + a.Name + ": " + value
		if !a.embeds {
			continue
		}
		// Any other address, such as a website's, stays a plain value.
		if contents, err := c.contents(ctx, value); err == nil {
			attached = append(attached, &mcp.EmbeddedResource{Resource: contents})
		} else if !fault.IsAny(err) || strings.HasPrefix(value, scheme) {
			return nil, err
		}
	}
	said := skill.Instructions
	if len(skill.RequiredCapabilities) > 0 {
		said += "\n\nRun Atrium's actions with its tool call. This skill uses: " + strings.Join(skill.RequiredCapabilities, ", ") + "."
	}
	if inputs != "" {
		said += "\n\nThe inputs:" + inputs
	}
	for _, file := range skill.Files {
		kind := imageTypes[strings.ToLower(path.Ext(file))]
		if kind == "" || !strings.Contains(skill.Instructions, "]("+file+")") {
			continue
		}
		image, err := read[struct{ Base64 []byte }](ctx, c, "skill.read", fields{"id": skill.ID, "path": file, "bytes": true})
		if err != nil {
			return nil, err
		}
		if size := len(image.Base64); size > 0 && size <= room {
			attached, room = append(attached, &mcp.ImageContent{MIMEType: kind, Data: image.Base64}), room-size
		}
	}
	return append([]mcp.Content{text(said)}, attached...), nil
}

func (c *client) complete(ctx context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	const most = 100
	values, err := c.completions(ctx, r.Params)
	if err != nil {
		return nil, protocolError(err)
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values[:min(len(values), most)], HasMore: len(values) > most}}, nil
}

func (c *client) completions(ctx context.Context, p *mcp.CompleteParams) ([]string, error) {
	if p.Ref.Type == "ref/resource" {
		return c.completeResource(ctx, p.Ref.URI, p.Argument.Value)
	}
	caller, err := c.caller(ctx)
	if err != nil {
		return nil, err
	}
	skill, err := c.Catalog.Get(ctx, caller, p.Ref.Name)
	for _, a := range argumentsOf(skill) {
		if a.Name == p.Argument.Name {
			return slices.DeleteFunc(a.choices, func(choice string) bool { return !strings.HasPrefix(choice, p.Argument.Value) }), nil
		}
	}
	return nil, err
}
