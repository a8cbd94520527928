package plaintext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"
)

func saved(t *testing.T, text, as string) string {
	t.Helper()
	encoding, err := htmlindex.Get(as)
	require.NoError(t, err)
	raw, err := encoding.NewEncoder().String(text)
	require.NoError(t, err)
	return raw
}

func TestTextIsReadRightOrRefused(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("1001,BOX-12,2026-05-01,shipped to the customer on time\n", 2000)
	for _, c := range []struct {
		text, as string
		known    bool
	}{
		{"The supplier’s terms are net thirty days.", "utf-8", true},
		{filler + "é", "utf-8", true},
		{"\uFEFFa,b\n1,2\n", "utf-16le", true},
		{"\uFEFFa,b\n1,2\n", "utf-16be", true},
		{"订单号,店铺,金额,备注\n" + filler + "1001,华东旗舰店,12.50,客户要求周末送货\n1002,华南店,8,已经退款\n", "gbk", true},
		{filler + "José,São Paulo\n", "windows-1252", true},
		{"id,name\n1,张三\n", "gbk", false},
		{"id,note\n1,shipped to the customer in 北京 on time and in the right condition\n", "gbk", false},
		{"订单号,店铺,金额\n1001,华东旗舰店,12.50\n1002,华南店,8\n", "gbk", false},
		{"a,b\nMüller,Größe\n", "windows-1252", false},
		{"1,Crème brûlée,4.50\n", "windows-1252", false},
	} {
		raw := saved(t, c.text, c.as)
		name, err := Encoding(strings.NewReader(raw))
		if err != nil && !c.known {
			require.ErrorContains(t, err, "set its `encoding`")
			continue
		}
		require.NoError(t, err, "%.60s", c.text)
		assert.True(t, raw == saved(t, c.text, name), "%.60s was taken for %s", c.text, name) //nolint:testifylint // Equal would print whole files.
	}
}
