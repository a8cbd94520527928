package sheet

import (
	"io"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"atrium/internal/kernel/fault"
)

// The widest decimal that common readers keep exact. A wider column is written as text.
const (
	decimalDigits = 38
	decimalBytes  = 16
)

type parquetWriter struct {
	out     *parquet.GenericWriter[any]
	columns []Column
	row     parquet.Row
}

// ordered is a group that keeps its columns' order, where a plain one sorts them by name.
type ordered struct {
	parquet.Group
	places map[string]int
}

func (o ordered) Fields() []parquet.Field {
	fields := o.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return o.places[a.Name()] - o.places[b.Name()] })
	return fields
}

func newParquetWriter(w io.Writer, columns []Column) Writer {
	const rowsInMemory = 50_000
	p := &parquetWriter{columns: slices.Clone(columns)}
	group := ordered{parquet.Group{}, map[string]int{}}
	for i := range p.columns {
		c := &p.columns[i]
		if c.Type == Decimal && c.Whole+c.Scale > decimalDigits {
			c.Type = Text
		}
		group.Group[c.Name], group.places[c.Name] = parquet.Optional(c.node()), i
	}
	p.out = parquet.NewGenericWriter[any](w, parquet.NewSchema("table", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsInMemory))
	return p
}

func (c Column) node() parquet.Node {
	switch c.Type {
	case Integer:
		return parquet.Int(64)
	case Decimal:
		return parquet.Decimal(c.Scale, decimalDigits, parquet.FixedLenByteArrayType(decimalBytes))
	case Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case Date:
		return parquet.Date()
	case DateTime:
		return parquet.Timestamp(parquet.Microsecond)
	case List:
		return parquet.List(parquet.String())
	default:
		return parquet.String()
	}
}

func (p *parquetWriter) Write(values []any) error {
	p.row = p.row[:0]
	for i, value := range values {
		switch value := value.(type) {
		case nil:
			p.row = append(p.row, parquet.NullValue().Level(0, 0, i))
		case []string:
			if len(value) == 0 {
				p.row = append(p.row, parquet.NullValue().Level(0, 1, i))
			}
			for n, item := range value {
				p.row = append(p.row, parquet.ValueOf(item).Level(min(n, 1), 2, i))
			}
		default:
			leaf, err := p.columns[i].leaf(value)
			if err != nil {
				return err
			}
			p.row = append(p.row, leaf.Level(0, 1, i))
		}
	}
	_, err := p.out.WriteRows([]parquet.Row{p.row})
	return err
}

func (c Column) leaf(value any) (parquet.Value, error) {
	switch c.Type {
	case Date:
		return parquet.Int32Value(int32(value.(time.Time).Unix() / int64(day.Seconds()))), nil
	case DateTime:
		return parquet.Int64Value(value.(time.Time).UnixMicro()), nil
	case Decimal:
		return c.scaled(value.(string))
	default:
		return parquet.ValueOf(value), nil
	}
}

// scaled is a decimal as a count of the column's smallest unit, in two's complement.
func (c Column) scaled(decimal string) (parquet.Value, error) {
	whole, fraction, _ := strings.Cut(decimal, ".")
	units, ok := new(big.Int).SetString(whole+fraction+strings.Repeat("0", max(0, c.Scale-len(fraction))), 10)
	if !ok || len(fraction) > c.Scale || len(strings.TrimPrefix(whole, "-"))+c.Scale > decimalDigits {
		return parquet.Value{}, fault.New(fault.Conflict, "column %q gained a longer number while it was being written: try again", c.Name)
	}
	if units.Sign() < 0 {
		units.Add(units, new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes))
	}
	return parquet.FixedLenByteArrayValue(units.FillBytes(make([]byte, decimalBytes))), nil
}

func (p *parquetWriter) Close() error { return p.out.Close() }
