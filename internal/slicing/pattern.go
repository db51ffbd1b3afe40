package slicing

// decided is the same set, less the patterns on columns whose value it fixes.
func (s *splitter) decided(rows *set) *set {
	var patterns []*axis
	for _, a := range s.axes {
		if a.mode == modeLike {
			patterns = append(patterns, a)
		}
	}
	if patterns == nil {
		return rows
	}
	return s.rewrite(rows, func(a *axis, values *span, then *set) *set {
		if a.mode != modeText || values == nil {
			return then
		}
		value, single := a.only(*values)
		if !single {
			return then
		}
		return s.assume(then, func(pattern *axis, no, yes *set) *set {
			switch {
			case pattern.Name != a.Name:
				return nil
			case pattern.matcher.MatchString(value):
				return yes
			}
			return no
		})
	})
}

// certain is the rows that are in the set whether or not they match its patterns.
func (s *splitter) certain(rows *set) *set {
	return s.assume(rows, func(_ *axis, no, yes *set) *set { return s.and(no, yes) })
}

// assume replaces each test of a pattern by what outcome gives, unless that is nil.
func (s *splitter) assume(rows *set, outcome func(pattern *axis, no, yes *set) *set) *set {
	return fold(rows, map[*set]*set{}, func(rows *set, resultOf func(*set) *set) *set {
		if rows.axis != nil && rows.axis.mode == modeLike {
			if result := outcome(rows.axis, resultOf(rows.parts[0]), resultOf(rows.parts[1])); result != nil {
				return result
			}
		}
		return s.mapParts(rows, func(_ *span, part *set) *set { return resultOf(part) })
	})
}

func (s *splitter) rewrite(rows *set, change func(a *axis, values *span, then *set) *set) *set {
	return fold(rows, map[*set]*set{}, func(rows *set, resultOf func(*set) *set) *set {
		return s.mapParts(rows, func(values *span, part *set) *set { return change(rows.axis, values, resultOf(part)) })
	})
}

// mapParts replaces each part of a set. The span of NULL is nil.
func (g *algebra) mapParts(s *set, replace func(values *span, part *set) *set) *set {
	if g.work += len(s.parts); s.axis == nil || g.exhausted() {
		return s
	}
	result := &set{axis: s.axis, null: replace(nil, s.null)}
	for i, part := range s.parts {
		values := s.span(i)
		result.extend(values.from, replace(&values, part))
	}
	return g.intern(result)
}
