"""Separate lists of weights and biases, and batches stacked from a shuffled list of pairs."""

import random

import matplotlib.pyplot as plt
import numpy as np

import data_loader

EXAMPLES, EPOCHS = 10000, 4


class Network:
    def __init__(self, sizes):
        self.weights = [np.random.randn(n, m) * 0.1 for m, n in zip(sizes, sizes[1:], strict=False)]
        self.biases = [np.zeros((n, 1)) for n in sizes[1:]]

    def activations(self, x):
        layers = [x]
        for w, b in zip(self.weights, self.biases, strict=True):
            layers.append(1.0 / (1.0 + np.exp(-(np.dot(w, layers[-1]) + b))))
        return layers

    def predict(self, x):
        return np.argmax(self.activations(x)[-1])

    def learn(self, batch, eta):
        x, y = (np.hstack(columns) for columns in zip(*batch, strict=True))
        a = self.activations(x)
        delta = (a[-1] - y) / len(batch)
        for l in range(len(self.weights) - 1, -1, -1):
            dw, db = np.dot(delta, a[l].T), delta.sum(axis=1, keepdims=True)
            if l > 0:
                delta = np.dot(self.weights[l].T, delta) * a[l] * (1 - a[l])
            self.weights[l] = self.weights[l] - eta * dw
            self.biases[l] = self.biases[l] - eta * db
        return np.sum((a[-1] - y) ** 2) / len(batch)

    def train(self, data, epochs):
        costs = []
        for _ in range(epochs):
            random.shuffle(data)
            costs += [self.learn(data[k : k + 100], 1.5) for k in range(0, len(data), 100)]
        return costs


np.random.seed(1)
random.seed(1)
training_data, validation_data, test_data = data_loader.load()
net = Network([784, 100, 10])
costs = net.train(list(training_data[:EXAMPLES]), EPOCHS)
figure, (left, right) = plt.subplots(1, 2)
left.plot(costs, label="each batch")
left.set_title("Cost")
left.legend()
right.imshow(net.weights[0][0].reshape(28, 28), cmap="gray")
plt.show()
print(sum(net.predict(x) == y for x, y in test_data[:1000]), "of 1000")
