package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"atrium/internal/kernel/action"
)

func (s *transfers) preview(ctx context.Context, c *action.Call, in Request) (out Preview, err error) {
	content, err := s.files.Source(ctx, c, in.Ref)
	if err != nil {
		return out, err
	}
	defer content.Close()
	p, err := s.survey(ctx, c, in, content)
	if err != nil {
		return out, err
	}
	out = Preview{Name: cmp.Or(p.Name, p.stem()), Settings: p.settings, Sheets: p.sheets, RowCount: p.rows, Questions: p.questions, Notes: p.notes()}
	for _, c := range p.columns {
		shown := PreviewColumn{Mapping: c.Mapping}
		undecided := slices.ContainsFunc(p.questions, func(q Question) bool { return q.Header == c.Header })
		for _, cell := range c.samples[:min(p.rows, sampleRows)] {
			value, err := c.read(cell)
			if err != nil || undecided {
				value = cell.Text
			}
			shown.Samples, shown.Values = append(shown.Samples, clip(cell.Text, maxName)), append(shown.Values, clip(fmt.Sprint(value), maxName))
		}
		if !c.onlyComma.seen() && !c.eitherMark.seen() {
			shown.Locale = "" // Nothing turned on it, so a client should not send it back as a choice.
		}
		out.Columns = append(out.Columns, shown)
	}
	return out, nil
}
