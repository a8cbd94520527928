package plugin

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"

	"atrium/internal/capability"
	"atrium/internal/extend/connection"
	"atrium/internal/kernel"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
	"atrium/internal/script"
	"atrium/internal/workspace/file"
)

// kind names plugins as a supplier of capabilities, and as a topic to watch.
const kind = "plugin"

// State is where a plugin stands.
type State string

// Only a bundled plugin can be available, which is to say not installed.
const (
	Enabled   State = "enabled"
	Disabled  State = "disabled"
	Available State = "available"
)

// Options are what plugins are built on.
type Options struct {
	Kernel      *kernel.Kernel
	Catalog     *capability.Catalog
	Connections *connection.Connections
	Scripts     *script.Pool
	Files       *file.Files
	// Parts are by the name of their folder, and Bundled by the plugin's name.
	Parts   map[string]Part
	Bundled map[string]Bundled
}

// Plugins keeps the installed plugins, and supplies what they hold.
type Plugins struct {
	Options
	installed atomic.Pointer[map[string]installed]
	pauses    pauses
}

// plugin is one version of a plugin, read into memory. It never changes.
type plugin struct {
	Manifest
	// digest is that of an uploaded plugin's files, and empty for a bundled one.
	digest  string
	files   fs.FS
	modules map[string]string
	// workings is a digest of all that its scripts can reach within it.
	workings string
	actions  []*action.Action
}

type installed struct {
	*plugin
	state State
	// problem says why it supplies nothing although it is installed.
	problem string
}

func (i installed) live() bool { return i.state == Enabled && i.problem == "" }

// New returns the plugins, which are loaded by the store's first catch-up.
func New(options Options) *Plugins {
	s := &Plugins{Options: options}
	s.installed.Store(&map[string]installed{})
	s.Kernel.DB.Watch(kind, s.reload)
	return s
}

// current is what is installed now, on any node.
func (s *Plugins) current(ctx context.Context) (map[string]installed, error) {
	err := s.Kernel.DB.CatchUp(ctx)
	return *s.installed.Load(), err
}

type row struct {
	Name   string
	State  State
	Digest string
}

// rows has the installed plugins by name.
func (s *Plugins) rows(ctx context.Context) (map[string]row, error) {
	stored, err := store.All[row](ctx, s.Kernel.DB, "SELECT name, state, digest FROM plugins")
	rows := map[string]row{}
	for name, b := range s.Bundled {
		if b.Preinstalled {
			rows[name] = row{Name: name, State: Enabled}
		}
	}
	for _, r := range stored {
		if rows[r.Name] = r; r.State == Available {
			delete(rows, r.Name)
		}
	}
	return rows, err
}

func (s *Plugins) reload(ctx context.Context) error {
	rows, err := s.rows(ctx)
	if err != nil {
		return err
	}
	before, now := *s.installed.Load(), map[string]installed{}
	for name, r := range rows {
		i := installed{plugin: before[name].plugin, state: r.State}
		if i.plugin == nil || i.digest != r.Digest || before[name].problem != "" {
			if i.plugin, err = s.stored(ctx, r); fault.IsAny(err) {
				slog.Warn("a plugin cannot be loaded", "plugin", name, "error", err)
				i.plugin, i.problem = &plugin{Manifest: Manifest{Name: name}, digest: r.Digest}, err.Error()
			} else if err != nil {
				return err
			}
		}
		now[name] = i
	}
	s.installed.Store(&now)
	s.supply(ctx, now)
	return ctx.Err()
}

func (s *Plugins) stored(ctx context.Context, r row) (*plugin, error) {
	if r.Digest == "" {
		return s.bundled(r.Name)
	}
	// If it has changed meanwhile, there is another reload to come.
	found, _, err := store.Find[struct{ Archive []byte }](ctx, s.Kernel.DB, "SELECT archive FROM plugins WHERE name = ? AND digest = ?", r.Name, r.Digest)
	if err != nil {
		return nil, err
	}
	return s.packed(found.Archive, r.Digest)
}

func (s *Plugins) packed(archive []byte, digest string) (*plugin, error) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, invalid("its stored files are damaged: install it again")
	}
	return s.read(files, digest)
}

func (s *Plugins) bundled(name string) (*plugin, error) {
	b, found := s.Bundled[name]
	if !found {
		return nil, fault.New(fault.NotFound, "there is no bundled plugin %.100q, only %q", name, slices.Sorted(maps.Keys(s.Bundled)))
	}
	p, err := s.read(b.Files, "")
	if err != nil {
		return nil, err
	}
	for _, written := range b.Actions {
		a := *written
		a.Supplier.Kind, a.Supplier.Name = kind, name
		p.actions = append(p.actions, &a)
	}
	return p, nil
}

func (s *Plugins) supply(ctx context.Context, all map[string]installed) {
	var (
		actions []*action.Action
		entries []*capability.Entry
		folders = map[string]fs.FS{}
	)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if p := all[name]; p.live() {
			actions, folders[name] = append(actions, p.actions...), p.files
			for _, r := range p.Resources {
				entries = append(entries, p.entry(r))
			}
		}
	}
	for _, a := range s.Kernel.Actions.Supply(kind, actions...) {
		slog.Warn("a plugin's action is left out, because its id is taken", "plugin", a.Supplier.Name, "action", a.ID)
	}
	s.Catalog.Supply(kind, entries...)
	for name, part := range s.Parts {
		// An error here would stop every call that catches up, including the one that removes the plugin.
		if err := part.Load(ctx, folders); err != nil {
			slog.Warn("some of what plugins add cannot be loaded", "part", name, "error", err)
		}
	}
}
