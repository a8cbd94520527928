package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/sheet"
	"atrium/internal/workspace/table"
)

// job is an import between its staging and its landing.
type job struct {
	*plan
	// definition is that of a new table.
	definition table.Definition
	record     record
	// load is nil if the file had been imported already.
	load     *table.Load
	setAside *SetAside
}

// stage does everything but make the rows visible. After a crash it simply
// starts again, since nobody has seen what it staged.
func (s *transfers) stage(ctx context.Context, c *action.Call, in *Import) (err error) {
	defer func() {
		// Questions and bad rows quote the table's columns and options.
		if in.Table != "" && err != nil {
			c.Read(in.Table)
		}
	}()
	if in.Table == "" && in.Parent == "" {
		return invalid("give `table` to add to a table, or `parent` to make a new one")
	}
	content, err := s.files.Source(ctx, c, in.Ref)
	if err != nil {
		return err
	}
	defer content.Close()
	p, err := s.survey(ctx, c, in.Request, content)
	if err != nil {
		return err
	}
	if len(p.questions) > 0 {
		return unsettled(p.questions)
	}
	j := &job{plan: p}
	if in.job = j; in.Table == "" {
		j.definition = p.define()
	}
	j.record = j.identify()
	if _, repeated, err := s.earlier(ctx, c, *in); err != nil || repeated {
		return err
	}
	if in.Table == "" {
		if p.table, err = s.Draft(ctx, c, j.definition); err != nil {
			return err
		}
	}
	j.load = s.Load(c, p.table)
	bad := &rejects{plan: p, keep: in.SetAside}
	if err := j.fill(ctx, c, s.Parser(c, p.table), bad); err != nil {
		return err
	}
	if bad.count > 0 && (!in.SetAside || bad.count == p.rows) {
		return bad.refusal()
	}
	if err := j.load.Seal(ctx); err != nil || bad.count == 0 {
		return err
	}
	if in.Table != "" {
		c.Read(in.Table) // Before the download is made, so that it follows the table too.
	}
	download, err := s.files.Produce(ctx, c, p.stem()+" (set aside).csv", bad.writeTo)
	j.setAside = &SetAside{bad.count, bad.first, download}
	return err
}

func unsettled(questions []Question) error {
	var message strings.Builder
	message.WriteString("nothing was imported:")
	for _, question := range questions[:min(len(questions), rowsInMessage)] {
		message.WriteString("\n" + question.Message)
	}
	if more := len(questions) - rowsInMessage; more > 0 {
		fmt.Fprintf(&message, "\nand %d more columns", more)
	}
	return invalid("%s", message.String()).With(refusal{Questions: questions})
}

// batch is rows that are ready to stage.
type batch struct {
	patches []table.Patch
	repeats int
	// reached is how many of the file's rows have been read.
	reached int
}

// fill converts rows on one core while it stages them on another.
func (j *job) fill(ctx context.Context, c *action.Call, parser *table.Parser, bad *rejects) error {
	const ahead = 8
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan batch, ahead)
	group.Go(func() (err error) {
		defer close(batches)
		defer func() {
			if failure := recover(); failure != nil { // The pipeline guards only its own goroutine.
				err = fmt.Errorf("convert rows: %v", failure)
			}
		}()
		return j.convert(ctx, parser, bad, batches)
	})
	err := j.stageAll(ctx, c, batches)
	if err != nil {
		group.Go(func() error { return err }) // This stops the converter.
	}
	return group.Wait()
}

func (j *job) stageAll(ctx context.Context, c *action.Call, batches <-chan batch) error {
	for b := range batches {
		for range b.repeats {
			j.load.Repeat()
		}
		for _, patch := range b.patches {
			if err := j.load.Add(ctx, patch); err != nil {
				return err
			}
		}
		if err := c.Progress(ctx, int64(b.reached), int64(j.rows), "Importing rows"); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) convert(ctx context.Context, parser *table.Parser, bad *rejects, batches chan<- batch) error {
	const batchRows = 256
	reader, err := j.openWith(j.settings)
	if err != nil {
		return err
	}
	for _, c := range j.kept() {
		c.inKey = slices.Contains(j.table.Key, j.table.Columns[c.position].ID)
	}
	var b batch
	for reached := 1; reached <= j.rows; reached++ {
		row, err := reader.Next()
		if err != nil {
			return err
		}
		patch, repeat, flaw, err := j.parse(ctx, parser, row)
		switch {
		case err != nil:
			return err
		case flaw != nil:
			if err := bad.add(row, *flaw); err != nil {
				return err
			}
		case bad.count > 0 && !bad.keep: // Nothing will land, so only the other bad rows matter.
		case repeat:
			b.repeats++
		default:
			b.patches = append(b.patches, patch)
		}
		if b.reached = reached; reached%batchRows == 0 || reached == j.rows {
			select {
			case batches <- b:
				b = batch{patches: make([]table.Patch, 0, batchRows)}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// parse gives a flaw for what is wrong with the row, and an error for anything else.
func (j *job) parse(ctx context.Context, parser *table.Parser, row sheet.Row) (patch table.Patch, repeat bool, flaw *BadRow, err error) {
	if row.Flaw != "" {
		return patch, false, &BadRow{Line: row.Line, Reason: row.Flaw}, nil
	}
	patch = parser.Patch()
	for i, cell := range row.Cells {
		c := j.columns[i]
		if c.Skip || cell.Kind == sheet.Absent {
			continue
		}
		if c.inKey {
			cell.Text = strings.Clone(cell.Text) // The load keeps every key, which must not keep its whole line.
		}
		value, err := c.read(cell)
		if err == nil {
			err = parser.Set(ctx, patch, c.position, value)
		}
		if fault.Is(err, fault.InvalidInput) {
			reason := strings.TrimPrefix(err.Error(), fmt.Sprintf("column %q: ", c.Column))
			return patch, false, &BadRow{row.Line, c.Header, clip(cell.Text, maxName), reason}, nil
		}
		if err != nil {
			return patch, false, nil, err
		}
	}
	if repeat, err = parser.Finish(&patch, row.Line); fault.Is(err, fault.InvalidInput) {
		return patch, false, &BadRow{Line: row.Line, Reason: strings.Replace(err.Error(), "key as row", "key as line", 1)}, nil
	}
	return patch, repeat, nil, err
}

func (s *transfers) land(ctx context.Context, c *action.Call, in Import) (out Imported, err error) {
	j := in.job
	// Two imports of one file may have been staged side by side.
	if err := s.DB.Lock(ctx, "import."+j.record.Content); err != nil {
		return out, err
	}
	before, repeated, err := s.earlier(ctx, c, in)
	switch {
	case err != nil:
		return out, err
	case repeated:
		return Imported{Table: before.TableID, Counts: table.Counts{Unchanged: before.Landed}}, nil
	case j.load == nil:
		return out, fault.New(fault.Conflict, "the earlier import of this file has just been taken back: try again")
	case in.Table == "":
		if err := s.Publish(ctx, c, j.table, j.definition); err != nil {
			return out, err
		}
	}
	out = Imported{Table: j.table.ID, SetAside: j.setAside, Notes: j.notes()}
	if out.Counts, _, err = j.load.Land(ctx); err != nil {
		return out, err
	}
	return out, s.remember(ctx, c, j, out.Counts)
}
