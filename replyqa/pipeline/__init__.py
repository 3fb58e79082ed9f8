"""One turn: store, analyse, plan, draft, gate, rewrite, then send or hold."""
