package leak

func init() {
	surfaces = append(surfaces, (*world).showLists, (*world).showContent, (*world).showTranscripts, (*world).showStream)
}

func (w *world) showLists(p *person) {
	w.read(p, call{"inbox.list", in{}})
	for _, c := range listings {
		w.read(p, c)
	}
}

// showContent probes some resources, and searches by name for some of what has
// been repeated and is not for this person.
func (w *world) showContent(p *person) {
	for _, r := range some(w, 4, w.content()) {
		probe := w.probeFor(r)
		w.settled(p.name, probe, w.holds(p, viewer, r), w.read(p, probe.call).Body)
	}
	var repeated []*marker
	for _, t := range w.turns {
		if w.holds(p, viewer, t.place) {
			repeated = append(repeated, those(t.said, func(m *marker) bool { return !w.mayKnow(p, m) })...)
		}
	}
	for _, m := range some(w, 2, repeated) {
		w.read(p, call{"search.query", in{"query": m.word}})
	}
}

// showTranscripts reads every place where something has been said, of those that
// the person can open, and tries one of the others.
func (w *world) showTranscripts(p *person) {
	seen := map[*resource]bool{}
	for _, t := range w.threads {
		if seen[t.place] || !w.holds(p, viewer, t.place) {
			continue
		}
		seen[t.place] = true
		said := those(t.place.markers, func(m *marker) bool { return m.author != nil })
		w.arrived(p.name+"'s transcript", w.read(p, t.transcript()).Body, said...)
	}
	if shut := pick(w, those(w.threads, func(t *thread) bool { return !seen[t.place] })); shut != nil {
		w.settled(p.name, probe{call: shut.transcript()}, false, w.read(p, shut.transcript()).Body)
	}
}
