package cli

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"atrium/internal/extend/plugin"
	"atrium/internal/server"
)

// starter is a new plugin's folder, with NAME wherever its name belongs.
//
//go:embed starter
var starter embed.FS

func pluginCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "plugin", Short: "Write, check and install plugins"}
	cmd.AddCommand(&cobra.Command{
		Use: "new FOLDER", Short: "Start a plugin, named after its folder", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return newPlugin(cmd.OutOrStdout(), args[0]) },
	}, &cobra.Command{
		Use: "check FOLDER|ARCHIVE", Short: "Find what is wrong with a plugin, with no server", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return checkPlugin(cmd, args[0]) },
	}, installCommand())
	return cmd
}

func newPlugin(out io.Writer, folder string) error {
	name := filepath.Base(folder)
	if !plugin.IsName(name) {
		return fmt.Errorf("%q cannot be a plugin's name: start with a letter, and use up to 40 lower-case letters, digits, - and _", name)
	}
	if present, _ := os.ReadDir(folder); len(present) > 0 {
		return fmt.Errorf("%s is not empty", folder)
	}
	err := fs.WalkDir(starter, "starter", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(folder, strings.ReplaceAll(strings.TrimPrefix(path, "starter"), "NAME", name))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		content, err := starter.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(target, bytes.ReplaceAll(content, []byte("NAME"), []byte(name)), 0o644)
	})
	if err == nil {
		fmt.Fprintf(out, "Edit %s, then:\n  atrium plugin check %[2]s\n  atrium plugin install %[2]s\n", filepath.Join(folder, "plugin.yaml"), folder)
	}
	return err
}

// archiveAt reads an archive, or makes one of a folder.
func archiveAt(path string) ([]byte, error) {
	if filepath.Base(path) == "plugin.yaml" {
		path = filepath.Dir(path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return plugin.Pack(os.DirFS(path))
	}
	return os.ReadFile(path)
}

func checkPlugin(cmd *cobra.Command, path string) error {
	archive, err := archiveAt(path)
	if err != nil {
		return err
	}
	return withEmptyServer(cmd.Context(), func(s *server.Server) error {
		preview, err := s.Plugins.Check(cmd.Context(), archive)
		if err == nil {
			printPreview(cmd.OutOrStdout(), preview)
		}
		return err
	})
}

func installCommand() *cobra.Command {
	var yes bool
	cmd := clientCommand(&cobra.Command{
		Use: "install FOLDER|ARCHIVE|NAME", Short: "Show what a plugin asks for, then install or upgrade it", Args: cobra.ExactArgs(1),
		Long: "Show what a plugin asks for, then install or upgrade it. It needs an admin's own token, as from login --personal.\n" +
			"A name that is no file or folder is that of a bundled plugin.",
	}, func(cmd *cobra.Command, c *client, args []string) error {
		input, err := c.pluginSource(cmd, args[0])
		if err != nil {
			return err
		}
		preview, err := call[plugin.Preview](cmd.Context(), c, "plugin.preview", input)
		if err != nil {
			return err
		}
		printPreview(cmd.ErrOrStderr(), preview)
		if !yes && !confirmed(cmd, "Install it?") {
			return errors.New("nothing was installed: answer y, or give --yes")
		}
		input["digest"] = preview.Digest
		installed, err := call[json.RawMessage](cmd.Context(), c, "plugin.install", input)
		switch {
		case err != nil:
			return err
		case wantsJSON(cmd):
			return printJSON(cmd.OutOrStdout(), installed)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), printable("Installed "+preview.Name+" "+preview.Version))
		return err
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "install without asking")
	return cmd
}

func (c *client) pluginSource(cmd *cobra.Command, path string) (map[string]string, error) {
	archive, err := archiveAt(path)
	if errors.Is(err, fs.ErrNotExist) && plugin.IsName(path) {
		return map[string]string{"name": path}, nil
	}
	if err != nil {
		return nil, err
	}
	id, err := c.uploadAs(cmd.Context(), filepath.Base(path), bytes.NewReader(archive))
	return map[string]string{"upload": id}, err
}

func confirmed(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	var answer string
	_, _ = fmt.Fscanln(cmd.InOrStdin(), &answer) // No answer is a no.
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

var askWords = map[string]string{
	"connection": "use the connection", "capability": "call", "external": "change things outside by", "unasked": "send with no approval",
}

func printPreview(out io.Writer, p plugin.Preview) {
	line := func(format string, args ...any) { fmt.Fprintln(out, printable(fmt.Sprintf(format, args...))) }
	line("%s %s: %s", p.Name, p.Version, p.Description)
	for _, a := range p.Actions {
		line("  %-9s %s", a.Effect, a.ID)
	}
	for _, r := range p.Resources {
		line("  %-9s %s", "resource", r.URI)
	}
	for _, part := range p.Parts {
		line("  %-9s %s", part.Kind, strings.Join(part.Names, ", "))
	}
	for _, ask := range p.Asks {
		mark := ""
		if ask.New {
			mark = " (new)"
		}
		line("It asks to %s %s%s", askWords[ask.Kind], ask.Subject, mark)
	}
	if p.Upgrade != nil {
		line("It replaces version %s.", p.Upgrade.From)
		for _, id := range p.Upgrade.Removed {
			line("It removes %s", id)
		}
	}
	for _, warning := range p.Warnings {
		line("Warning: %s", warning)
	}
}
