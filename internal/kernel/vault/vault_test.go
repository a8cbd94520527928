package vault_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/kernel/store/storetest"
	"atrium/internal/kernel/vault"
)

const secret = "sk-correct-horse"

// stocked opens a vault that holds the secret under the name "model".
func stocked(t *testing.T) (v *vault.Vault, db *store.DB, dir string) {
	t.Helper()
	db, dir = storetest.Open(t), t.TempDir()
	v, err := vault.Open(t.Context(), db, dir, "")
	require.NoError(t, err)
	require.NoError(t, v.Put(t.Context(), "model", secret))
	return v, db, dir
}

func TestASecretIsSealedToItsName(t *testing.T) {
	t.Parallel()
	v, db, _ := stocked(t)
	sealed, err := store.Get[[]byte](t.Context(), db, "SELECT sealed FROM secrets WHERE name = 'model'")
	require.NoError(t, err)
	assert.NotContains(t, string(sealed), secret)

	require.NoError(t, db.Insert(t.Context(), "secrets", store.Row{"name": "copy", "sealed": sealed}))
	opened, err := v.Get(t.Context(), "copy")
	require.Error(t, err)
	assert.Empty(t, opened)
}

func TestASecretCanBeReplacedAndForgotten(t *testing.T) {
	t.Parallel()
	v, _, _ := stocked(t)
	require.NoError(t, v.Put(t.Context(), "model", "newer"))
	opened, err := v.Get(t.Context(), "model")
	require.NoError(t, err)
	assert.Equal(t, "newer", opened)

	require.NoError(t, v.Delete(t.Context(), "model"))
	_, err = v.Get(t.Context(), "model")
	assert.True(t, fault.Is(err, fault.NotFound))
}

func TestOnlyTheOriginalKeyOpensTheVault(t *testing.T) {
	t.Parallel()
	_, db, dir := stocked(t)
	file := filepath.Join(dir, vault.KeyFile)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	original, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.Remove(file))

	for key, advice := range map[string]string{
		"":         "their key is missing",
		"too weak": "must be 32 bytes",
		base64.StdEncoding.EncodeToString(make([]byte, 32)): "does not match",
	} {
		_, err = vault.Open(t.Context(), db, dir, key)
		require.ErrorContains(t, err, advice)
		assert.NoFileExists(t, file)
	}

	v, err := vault.Open(t.Context(), db, dir, string(original))
	require.NoError(t, err)
	opened, err := v.Get(t.Context(), "model")
	require.NoError(t, err)
	assert.Equal(t, secret, opened)
}
