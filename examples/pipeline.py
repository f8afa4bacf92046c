"""A scikit-learn pipeline over raw texts. The audit fits a clone of it on each fold."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

model = make_pipeline(TfidfVectorizer(sublinear_tf=True), Ridge())
