#pragma once

#include <glpk.h>
#include <normprod/model/region_graph.h>

#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

/// The optimum of a region graph's LP relaxation by GLPK's simplex method, or infinity if it is
/// infeasible. It shares no code with the solver.
inline double lp_optimum(const normprod::RegionGraph& graph) {
  const normprod::FactorGraph& regions = graph.regions();
  const std::unique_ptr<glp_prob, void (*)(glp_prob*)> owner(glp_create_prob(), glp_delete_prob);
  glp_prob* lp = owner.get();
  // GLPK counts from 1.
  std::vector<int> rows{0};
  std::vector<int> columns{0};
  std::vector<double> values{0};
  const auto put = [&](int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  };
  const auto add_equations = [&](int count, double total) {
    const int first = glp_add_rows(lp, count);
    for (int row = first; row < first + count; ++row)
      glp_set_row_bnds(lp, row, GLP_FX, total, total);
    return first;
  };

  std::vector<int> first_column;
  for (int region = 0; region < graph.region_count(); ++region) {
    first_column.push_back(glp_add_cols(lp, regions.table_size(region)));
    const int sum_row = region < graph.variable_count() ? add_equations(1, 1) : 0;
    int column = first_column.back();
    for (const double energy : regions.energies(region)) {
      glp_set_col_bnds(lp, column, std::isinf(energy) ? GLP_FX : GLP_LO, 0, 0);
      glp_set_obj_coef(lp, column, std::isinf(energy) ? 0 : energy);
      if (sum_row != 0) put(sum_row, column, 1);
      ++column;
    }
  }

  normprod::Labeling states(graph.variable_count());
  for (const normprod::RegionLink& link : graph.links()) {
    const int first_row = add_equations(regions.table_size(link.child), 0);
    for (int entry = 0; entry < regions.table_size(link.child); ++entry) {
      put(first_row + entry, first_column[link.child] + entry, -1);
    }
    const std::span<const int> scope = regions.scope(link.parent);
    for (int entry = 0; entry < regions.table_size(link.parent); ++entry) {
      int rest = entry;
      for (std::size_t k = scope.size(); k-- > 0;) {
        states[scope[k]] = rest % regions.size(scope[k]);
        rest /= regions.size(scope[k]);
      }
      put(first_row + regions.entry(link.child, states), first_column[link.parent] + entry, 1);
    }
  }
  glp_load_matrix(lp, static_cast<int>(values.size()) - 1, rows.data(), columns.data(),
                  values.data());

  glp_smcp settings;
  glp_init_smcp(&settings);
  settings.msg_lev = GLP_MSG_OFF;
  settings.meth = GLP_DUALP;
  if (glp_simplex(lp, &settings) != 0) throw std::runtime_error("GLPK failed");
  return glp_get_status(lp) == GLP_OPT ? graph.constant() + glp_get_obj_val(lp) : HUGE_VAL;
}
