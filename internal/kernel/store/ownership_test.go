package store_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	creation = regexp.MustCompile(`CREATE (?:VIRTUAL )?(?:TABLE|VIEW) (\w+)`)
	// mention finds a table in SQL, along with any that follow it after commas.
	mention = regexp.MustCompile(`\b(?:FROM|JOIN|INTO|UPDATE)\s+(\w+(?:(?: \w+)?,\s*\w+)*)`)
	insert  = regexp.MustCompile(`\.Insert\([^,]+, "(\w+)"`)
)

func TestNoPackageTouchesAnothersTables(t *testing.T) {
	t.Parallel()
	owners := tableOwners(t)
	module, used := os.DirFS("../../.."), map[string]bool{}
	for _, root := range []string{"cmd", "internal", "plugins"} {
		require.NoError(t, fs.WalkDir(module, root, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(module, file)
			for _, table := range tablesIn(source) {
				if owner, known := owners[table]; known {
					used[table] = true
					assert.Equal(t, owner, path.Base(path.Dir(file)), "%s names the table %s", file, table)
				}
			}
			return err
		}))
	}
	// This also shows that the search above still finds what it looks for.
	for table := range owners {
		assert.True(t, used[table], "nothing uses the table %s", table)
	}
}

// tableOwners reads each table's package from the name of its migration.
func tableOwners(t *testing.T) map[string]string {
	t.Helper()
	files, err := os.ReadDir("migrations")
	require.NoError(t, err)
	owners := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(path.Join("migrations", file.Name()))
		require.NoError(t, err)
		for _, match := range creation.FindAllStringSubmatch(string(text), -1) {
			owners[match[1]] = strings.Split(strings.TrimSuffix(file.Name(), ".sql"), "_")[1]
		}
	}
	require.NotEmpty(t, owners)
	return owners
}

func tablesIn(source []byte) (tables []string) {
	for _, match := range insert.FindAllSubmatch(source, -1) {
		tables = append(tables, string(match[1]))
	}
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		_, kind, text := tokens.Scan()
		if kind == token.EOF {
			return tables
		}
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			for aliased := range strings.SplitSeq(match[1], ",") {
				tables = append(tables, strings.Fields(aliased)[0])
			}
		}
	}
}
