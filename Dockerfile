# Serves the starter model, or the one that ARMILU_MODEL names. docs/serving.md has the commands.
FROM python:3.14-slim
# A model that is not exported needs --build-arg EXTRAS=serve,train.
ARG EXTRAS=serve
RUN --mount=type=bind,target=/source pip install --no-cache-dir "/source[$EXTRAS]" && useradd --create-home armilu
USER armilu
ENV ARMILU_MODEL=starter
EXPOSE 8000
CMD ["sh", "-c", "exec armilu serve --host 0.0.0.0 --model \"$ARMILU_MODEL\""]
