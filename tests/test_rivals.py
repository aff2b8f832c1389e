"""The defining property of each method in Table 2."""

import copy
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from made_up import dataset_of, fold_of, random_graphs, train_cell, tu_files
from models import build
from torch.nn import functional
from torch.testing import assert_close

from ladgnn.methods import ad_gcl, autogcl, g_mixup, gfkd, igsd, joaov2
from ladgnn.methods.shared import views
from ladgnn.methods.shared.contrastive import contrastive_loss
from ladgnn.nn.ops.arc_scores import arc_scores
from ladgnn.nn.ops.moments import moments
from ladgnn.nn.ops.neighbours import neighbour_sum
from ladgnn.runs import Run, best_on_validation
from ladgnn.training.adam import FlatAdam
from ladgnn.training.loop import fit, train_epoch
from ladgnn.training.saved import load_model
from ladgnn.training.schedule import Schedule
from ladgnn.training.trainer import Trainer

SCHEDULE = Schedule(epochs=4, batch_size=16, weight_decay=0)


@pytest.fixture
def fold():
    return fold_of(dataset_of(random_graphs(60)))


@pytest.fixture
def batch(fold):
    return fold.batch(fold.split.train)


@pytest.fixture
def teacher(fold):
    model = build(fold, "gin")
    fit(
        model,
        FlatAdam(model, 0),
        fold,
        replace(SCHEDULE, epochs=12),
        0.01,
        np.random.default_rng(0),
        "",
    )
    return model.eval().requires_grad_(False)


def arcs(adjacency):
    return set(map(tuple, adjacency.edge_index.T.tolist()))


def test_dropedge_at_zero_equals_plain_training(tmp_path):
    files, found = tu_files(random_graphs(30)), []
    for method, share in [("plain", 0), ("dropedge", 0), ("dropedge", 0.3)]:
        cell = train_cell(tmp_path, files, "gin", method, grids={"dropedge": [share]})
        found.append(best_on_validation(cell.runs, 0)["probabilities"])
    assert np.array_equal(found[0], found[1]) and not np.array_equal(found[0], found[2])


def test_dropedge_drops_its_share_of_whole_edges(batch):
    rng, before = np.random.default_rng(0), arcs(batch.adjacency)
    draws = [arcs(views.drop_edges(batch.adjacency, 0.3, rng)) for _ in range(200)]
    assert all(kept <= before and kept == {(j, i) for i, j in kept} for kept in draws)
    survival = np.array([*Counter(arc for kept in draws for arc in kept).values()]) / 200
    assert survival.mean() == pytest.approx(0.7, abs=0.01)
    assert survival.std() == pytest.approx((0.7 * 0.3 / 200) ** 0.5, rel=0.2)


def test_m_mixup_mixes_vectors_and_losses_alike(fold, batch):
    model = build(fold, "gcn", "m-mixup", beta=2)
    model.prepare(fold, SCHEDULE, None)
    rng = copy.deepcopy(model.rng)
    share, partners, z = rng.beta(2, 2), rng.permutation(len(batch.y)), model(batch).z
    logits = model.backbone.head(share * z + (1 - share) * z[partners])
    own, other = (functional.cross_entropy(logits, y) for y in (batch.y, batch.y[partners]))
    assert_close(model.losses(batch)["graph"], share * own + (1 - share) * other)


def block_models(chances):
    graphs = random_graphs(100, sizes=(40, 41))
    for number, graph in enumerate(graphs):
        graph.clear_edges()
        drawn = nx.stochastic_block_model([15, 25], chances[number % 2], seed=number)
        order = np.random.default_rng(number).permutation(40)
        graph.add_edges_from(order[np.array(drawn.edges)].tolist())
    return fold_of(dataset_of(graphs))


PLANTED = [[[0.95, 0.5], [0.5, 0.05]], [[0.2, 0.2], [0.2, 0.2]]]


def test_a_graphon_estimate_recovers_a_planted_block_model():
    graphon, _ = g_mixup.estimate_graphon(block_models(PLANTED), np.arange(0, 100, 2), 40)
    blocks = [slice(15), slice(15, 40)]
    np.testing.assert_allclose(
        [[graphon[a, b].mean() for a in blocks] for b in blocks], PLANTED[0], atol=0.08
    )


def test_g_mixup_adds_graphs_whose_density_follows_their_soft_labels():
    fold = block_models(PLANTED)
    model = build(fold, "gcn", "g-mixup", share=0.5)
    larger = model.prepare(fold, SCHEDULE, None)
    new = np.setdiff1d(larger.split.train, fold.split.train)
    assert len(new) == 30 and new.min() == len(fold.graphs)
    shares = model.targets[new].numpy()
    assert ((shares.min(axis=1) >= 0.1) & (shares.min(axis=1) <= 0.2)).all()
    density = [larger.graphs.arcs_of(g).shape[1] / (40 * 39) for g in new]
    np.testing.assert_allclose(density, shares @ [0.387, 0.2], atol=0.05)


def test_the_contrastive_loss_by_hand():
    u, v = torch.tensor([[1.0, 0], [0, 2]]), torch.tensor([[3.0, 4], [0, 1]])
    # The cosines are [[0.6, 0], [0.8, 1]], and each row has one negative.
    assert contrastive_loss(u, v, 0.5).item() == pytest.approx(((0 - 0.6) + (0.8 - 1)) / 0.5 / 2)


def test_joao_moves_chance_to_the_harder_augmentations(fold, batch, monkeypatch):
    pretext = joaov2.JointAugmentation(build(fold, "gin", "joaov2", gamma=0.1))
    monkeypatch.setattr(pretext, "contrast", lambda _, __, kind: [1.3, 1.0, 1.1, 1.0, 0.1][kind])
    pretext.review([batch])
    np.testing.assert_allclose(pretext.chances, [0.45, 0.15, 0.25, 0.15, 0])


@pytest.mark.parametrize("augment", [views.drop_nodes, views.grow_subgraphs])
def test_views_keep_four_fifths_of_each_graph(augment):
    graphs = random_graphs(20, sizes=(20, 21))
    for graph in graphs:
        graph.clear_edges()
        nx.add_path(graph, range(20))
    view = augment(fold_of(dataset_of(graphs)).batch(np.arange(20)), 0.2, np.random.default_rng(0))
    assert np.bincount(view.node_ids // 20).tolist() == [16] * 20
    is_connected = len(view.adjacency.neighbours) == 20 * 2 * 15
    assert is_connected == (augment is views.grow_subgraphs)


def test_ad_gcls_augmenter_raises_the_loss_and_its_cost_restrains_it(fold, batch):
    def after_training(cost):
        torch.manual_seed(0)
        pretext = ad_gcl.AdversarialViews(build(fold, "gin", "ad-gcl", cost=cost))
        before, measured = copy.deepcopy(pretext.state_dict()), []
        for steps in (0, 60):
            for _ in range(steps):
                pretext.train_augmenter(batch)
            with torch.no_grad():
                drawn = [pretext.augmenter.module(batch) for _ in range(10)]
                measured.append(
                    sum(pretext.contrast(pretext.eval().vectors(batch), v) for v in drawn)
                )
        assert_close(pretext.state_dict(), before)
        return measured[1] - measured[0], ad_gcl.faded_share(drawn[0])

    (rise, free), (_, restrained) = after_training(0), after_training(50)
    assert rise > 0 and restrained < free / 2


def test_autogcl_drops_whole_nodes_and_trains_its_generators_through_them(fold, batch):
    pretext = autogcl.LearnedViews(build(fold, "gin", "autogcl", temperature=0.5))
    kept = pretext.generators[0](batch).round()[:, 0] == 1
    assert 0 < kept.sum() < len(kept)
    expected = {(i, j) for i, j in arcs(batch.adjacency) if kept[i] and kept[j]}
    assert arcs(views.isolate(batch.adjacency, kept)) == expected
    sum(pretext.losses(batch)["contrastive"] for _ in range(5)).backward()
    assert all(generator.choice.weight.grad.abs().sum() > 0 for generator in pretext.generators)


@pytest.mark.parametrize("method", ["joaov2", "ad-gcl", "autogcl", "igsd"])
def test_pretraining_sees_no_label_and_the_classifier_leaves_the_encoder_alone(fold, method):
    states = []
    for labels in (fold.labels, np.where(fold.labels < 0, -1, 1 - fold.labels)):
        torch.manual_seed(0)
        model, relabelled = build(fold, "gin", method, setting=0.2), replace(fold, labels=labels)
        fresh = copy.deepcopy(model.backbone.state_dict())
        model.prepare(relabelled, SCHEDULE, None)
        fit(model, FlatAdam(model, 0.1), relabelled, SCHEDULE, 0.01, np.random.default_rng(0), "")
        states.append(model.backbone.state_dict())
    assert_close(*states, rtol=0, atol=0)
    assert not torch.equal(states[0]["convs.0.first"], fresh["convs.0.first"])


def test_kd_by_its_formula(fold, batch, teacher):
    model = build(fold, "gin", "kd", weight=0.25)
    model.prepare(fold, SCHEDULE, teacher)
    p, q = ((net(batch).logits.double() / 2).softmax(dim=1) for net in (teacher, model))
    expected = 4 * torch.xlogy(p, p / q).sum(dim=1).mean().float()
    assert_close(model.losses(batch)["distillation"], expected, rtol=1e-3, atol=1e-4)
    assert model.loss_weights == {"graph": 0.75, "distillation": 0.25}


def test_gfkd_recovers_graphs_of_the_drawn_classes_and_trains_on_no_others(fold, teacher):
    inversion = gfkd.Inversion(teacher, fold, 0.01)
    losses = [inversion.step(1) for _ in range(150)]
    assert losses[-1] < losses[0] / 3
    recovered = build(fold, "gin", "gfkd", weight=0.01).prepare(fold, SCHEDULE, teacher)
    assert recovered.split.train.min() == len(fold.graphs)


@pytest.mark.parametrize("inputs", ["labels", "degrees"])
def test_dfads_generator_gets_a_gradient_and_widens_the_gap(inputs):
    dataset = dataset_of(random_graphs(60))
    if inputs == "degrees":
        dataset = replace(dataset, graphs=replace(dataset.graphs, type_labels=np.zeros((3, 0))))
    fold = fold_of(dataset)
    model, teacher = build(fold, "gin", "dfad-gnn", degree=2), build(fold, "gin")
    model.prepare(fold, SCHEDULE, teacher.eval().requires_grad_(False))
    generator = model.eval().generator

    def gap():
        return sum(model.disagreement(generator.module()) for _ in range(5))

    before = gap()
    assert all(g.abs().sum() > 0 for g in torch.autograd.grad(before, generator.parameters))
    for _ in range(40):
        generator.ascend(model.disagreement(generator.module()))
    assert gap() > before
    assert "distillation" in model.losses(None)  # no real graph is read


def test_igsd_diffuses_by_pagerank_and_its_teacher_trails_the_student(fold):
    model = build(fold, "gin", "igsd", teleport=0.2)
    pretext = igsd.SelfDistillation(model)
    pretext.prepare(fold)
    one = fold.batch(fold.split.train[:1])
    a = torch.eye(len(one.x)) + neighbour_sum(torch.eye(len(one.x)), one.adjacency)
    step = a / a.sum(dim=1).outer(a.sum(dim=1)).sqrt()
    series = sum(0.2 * 0.8**k * step.matrix_power(k) for k in range(100))
    assert_close(neighbour_sum(torch.eye(len(one.x)), pretext.diffused(one).adjacency), series)

    slow, fast = (net.backbone.convs[0].first for net in (model.slow, model))
    expected = 0.99 * slow.detach() + 0.01 * fast.detach()
    train_epoch(pretext, FlatAdam(pretext, 0), [fold.batch(fold.split.train)], 0.1)
    assert_close(slow, expected)


def test_the_wl_features_give_the_optimal_assignment_kernel():
    graphs = random_graphs(12)
    fold, depth = fold_of(dataset_of(graphs)), 3
    model = build(fold, "gin", "wl-oa", depth=depth)
    features = model.node_features(fold.batch(np.arange(12)))
    matrix = model.feature_matrix(features, fold.graphs.sizes, np.unique(features))
    histograms = []
    for graph in graphs:
        colours, seen = {i: (node["type"],) for i, node in graph.nodes.items()}, Counter()
        for _ in range(depth + 1):
            seen.update(colours.values())
            colours = {i: (colours[i], tuple(sorted(colours[j] for j in graph[i]))) for i in graph}
        histograms.append(seen)
    kernel = np.array([[(a & b).total() for a in histograms] for b in histograms])
    np.testing.assert_allclose(
        (matrix @ matrix.T).toarray(), kernel / np.sqrt(np.outer(*[kernel.diagonal()] * 2))
    )


def test_the_edge_free_baseline_ignores_edges(tmp_path):
    files = tu_files(random_graphs(30))
    sources = {"TOY": {"group_duplicates": False}}  # removing the edges creates copies
    cells = [
        train_cell(tmp_path / str(len(a)), files | {"A": a}, "gin", "no-edges", sources=sources)
        for a in (files["A"], "")
    ]
    np.testing.assert_array_equal(*(best_on_validation(c.runs, 0)["probabilities"] for c in cells))


@pytest.mark.parametrize("method", ["wl-oa", "igsd", "joaov2", "dfad-gnn", "mtrl", "no-edges"])
def test_a_reloaded_model_repeats_its_test_predictions(tmp_path, method):
    result = best_on_validation(
        train_cell(tmp_path, tu_files(random_graphs(30)), "gin", method).runs, 0
    )
    fold = Trainer(Run(**result.record["run"]), "cpu").fold(0)
    logits = load_model(result)(fold.batch(fold.split.test)).logits
    np.testing.assert_allclose(logits.softmax(dim=1).detach(), result["probabilities"], atol=1e-4)


def test_weighted_sums_arc_scores_and_moments_equal_their_definitions(batch):
    def results(dtype):
        torch.manual_seed(0)
        x, y = (torch.randn(len(batch.x), 64).to(dtype).requires_grad_() for _ in range(2))
        w = torch.randn(64).to(dtype).requires_grad_()
        weighted = replace(batch.adjacency, weights=arc_scores(x, y, w, batch.adjacency).sigmoid())
        out = moments(neighbour_sum(x, weighted, self_loops=True))
        return [t.double() for t in (out, *torch.autograd.grad(out.sin().sum(), [x, y, w]))]

    assert_close(results(torch.float32), results(torch.float64), atol=1e-3, rtol=1e-3)
